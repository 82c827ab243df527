FROM python:3.13-slim

# g++ is for `nightscribe tune --build`, which must run on the machine that will use the build.
RUN apt-get update && apt-get install -y --no-install-recommends g++ && rm -rf /var/lib/apt/lists/*
COPY . /source
ARG EXTRAS=""
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source${EXTRAS:+[$EXTRAS]}" && rm -rf /source

# Open to any user id, so that the container can run as the owner of the mounted folders.
RUN mkdir -m 1777 /state
ENV HOME=/state \
    NIGHTSCRIBE_HOME=/state/home \
    NIGHTSCRIBE_MODELS_DIR=/state/models \
    NIGHTSCRIBE_INBOX=/inbox \
    NIGHTSCRIBE_OUTPUT=/results \
    NIGHTSCRIBE_HOST=0.0.0.0
USER 1000:1000
EXPOSE 4200
HEALTHCHECK --start-period=10m CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:4200/api/health')"]
ENTRYPOINT ["nightscribe"]
CMD ["serve"]
