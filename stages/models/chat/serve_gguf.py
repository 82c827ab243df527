"""A process that serves one GGUF file. It ends when its input closes, which happens even if its parent gets kill -9."""

import json
import os
import sys

import xllamacpp


def main() -> None:
    # By its input, since other users can read a command line.
    asked, options = json.loads(sys.stdin.readline()), xllamacpp.CommonParams()  # pyright: ignore[reportAttributeAccessIssue]
    options.model.path, options.n_ctx = os.fsencode(asked["path"]).decode(), asked["window"]
    options.hostnames, options.port, options.api_keys = ["127.0.0.1"], asked["port"], [asked["key"]]
    options.cpuparams.n_threads = options.cpuparams_batch.n_threads = asked["threads"]
    options.n_gpu_layers = -1 if asked["gpu"] else 0
    options.n_parallel, options.cache_ram_mib, options.offline = 1, 0, True
    options.ui = options.endpoint_slots = options.ctx_shift = options.warmup = False
    _server = xllamacpp.Server(options)  # pyright: ignore[reportAttributeAccessIssue]
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
