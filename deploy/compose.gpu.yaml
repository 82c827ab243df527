# Goes on top of compose.yaml. The host needs NVIDIA's driver and its Container Toolkit.
services:
  nightscribe:
    build:
      args:
        EXTRAS: cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              # utility brings nvidia-smi, by which the card is found.
              capabilities: [gpu, compute, utility]
