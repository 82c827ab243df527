"""Compile pywhispercpp's source for this machine. The installed wheel stays untouched."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from ....schemas.errors import NightscribeError
from ....schemas.model import Backend, BuildRecord
from ...store.files import UNFINISHED, short_key, write_atomic
from ...store.identity import hash_file
from ...store.locks import file_lock
from ...store.paths import NOT_HIDDEN
from ...store.records import read_if_sound, to_json
from ...system.machine import usable_cores
from ...text.printing import Say

SOURCE = "pywhispercpp==1.5.1"
SOURCE_SHA256 = "5df897e5dd9d9f16804fc937bd85b9f5880a0b29a55f8843585e0e03d76195e5"
TOOLS = ["cmake==4.5.1", "ninja==1.13.2", "patch-ng==1.19.1", "scipy-openblas32==0.3.34.481.6"]
BLAS_FUNCTIONS = ("cblas_sgemm", "openblas_set_num_threads", "openblas_get_parallel")
RECORD = "build.json"
NATIVE = Path(__file__).with_name("native")
# In this order, and only for a CPU that has these.
PATCHES, NEEDED_CPU_FLAGS = ("kernels.patch", "decoding.patch"), {"avx2", "fma", "f16c"}
COMMON_OPTIONS = [
    "-DCMAKE_BUILD_TYPE=Release",
    "-DCMAKE_POLICY_VERSION_MINIMUM=3.5",
    # One self-contained module, which finds its libraries beside itself and not in the deleted build folder.
    "-DBUILD_SHARED_LIBS=OFF",
    "-DCMAKE_POSITION_INDEPENDENT_CODE=ON",
    "-DCMAKE_BUILD_WITH_INSTALL_RPATH=ON",
    "-DCMAKE_INSTALL_RPATH=$ORIGIN",
    "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=OFF",
    "-DGGML_NATIVE=ON",
    "-DGGML_LLAMAFILE=ON",
]
# The toolkit's libraries are seldom where the system looks.
CUDA_OPTIONS = ["-DGGML_CUDA=ON", "-DCMAKE_INSTALL_RPATH_USE_LINK_PATH=ON"]


def build_folder(models_dir: Path, backend: Backend = "CPU") -> Path:
    """Keyed by all that the compiled module depends on, so a shared or copied folder is safe."""
    native = [path.read_bytes() for path in sorted(NATIVE.glob(NOT_HIDDEN))]
    key = short_key(_processor(), backend, COMMON_OPTIONS, TOOLS, native)[:8]
    return models_dir / "builds" / f"pywhispercpp-{version('pywhispercpp')}-{sysconfig.get_config_var('SOABI')}-{key}"


def find_build(models_dir: Path, backend: Backend = "CPU") -> BuildRecord | None:
    return read_if_sound(build_folder(models_dir, backend) / RECORD, BuildRecord)


def source_archive(models_dir: Path) -> Path:
    """Kept after a build, for the next one and for the kernels' tests."""
    return models_dir / "builds" / f"{SOURCE.replace('==', '-')}.tar.gz"


def why_no_build() -> str | None:
    if sys.platform != "linux":
        return "The tuned build is for Linux. On a Mac the installed engine already uses Metal and Accelerate."
    if not any(map(shutil.which, (os.environ.get("CXX", "c++"), "g++", "clang++"))):
        return "The tuned build needs a C++ compiler. Install one (on Debian or Ubuntu: apt install g++ python3-dev)."
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        return "The tuned build needs Python's headers. Install them (on Debian or Ubuntu: apt install python3-dev)."
    if not find_spec("ensurepip"):
        return "The tuned build needs Python's venv. Install it (on Debian or Ubuntu: apt install python3-venv)."
    return None


def make_build(models_dir: Path, backend: Backend, check: Callable[[Path, BuildRecord], None], say: Say) -> None:
    """check runs the new build and raises if it is wrong; only then is it put in place."""
    if obstacle := why_no_build():
        raise NightscribeError(obstacle)
    target = build_folder(models_dir, backend)
    with (
        file_lock(target.parent / "build.lock"),
        tempfile.TemporaryDirectory(prefix=UNFINISHED, dir=target.parent) as temporary,
    ):
        scratch, log = Path(temporary), target.parent / "build.log"
        log.write_bytes(b"")
        tools, built = scratch / "tools", scratch / "built"

        def run(*command: str | Path) -> None:
            environment = os.environ | {"PATH": f"{tools / 'bin'}{os.pathsep}{os.environ.get('PATH', '')}"}
            with log.open("ab") as file:
                if subprocess.run(command, stdout=file, stderr=file, env=environment, check=False).returncode:
                    raise NightscribeError(f"The build failed; see {log}. The installed engine still works.")

        say("Fetching the engine's source and build tools")
        # -P keeps a file in the user's working folder from standing in for a module.
        run(sys.executable, "-P", "-m", "venv", tools)
        pip = (tools / "bin/python", "-P", "-m", "pip")
        run(*pip, "install", *TOOLS)
        if not (archive := source_archive(models_dir)).exists():
            run(*pip, "download", "--no-deps", "--no-binary", "pywhispercpp", "--dest", scratch, SOURCE)
            next(scratch.glob("pywhispercpp-*.tar.gz")).replace(archive)
        source = unpack(archive, scratch)

        say(f"Compiling for this machine ({backend}); this takes a few minutes")
        built.mkdir()
        options = COMMON_OPTIONS + (CUDA_OPTIONS if backend == "CUDA" else _blas_options(tools, built))
        has_speedups = backend == "CPU" and NEEDED_CPU_FLAGS.issubset(" ".join(_processor()).split())
        record = BuildRecord(backend=backend, has_speedups=has_speedups, cmake_options=options)
        if has_speedups:
            shutil.copytree(NATIVE, source / "whisper.cpp/src/nightscribe")
            for patch in PATCHES:
                run(tools / "bin/python", "-P", "-m", "patch_ng", "--strip", "1", "--directory", source, NATIVE / patch)
        # Spelt otherwise it is ignored, and CMake takes the Python of whatever environment is active.
        python = f"-DPython_EXECUTABLE={sys.executable}"
        run(tools / "bin/cmake", "-S", source, "-B", scratch / "cmake", "-G", "Ninja", python, *options)
        run(tools / "bin/cmake", "--build", scratch / "cmake", "--target", "_pywhispercpp", f"-j{usable_cores()}")
        shutil.copy(next((scratch / "cmake").glob("_pywhispercpp*.so")), built)

        say("Checking the build on the sample")
        check(built, record)
        write_atomic(built / RECORD, to_json(record))
        shutil.rmtree(target, ignore_errors=True)
        built.replace(target)


def unpack(archive: Path, folder: Path) -> Path:
    if hash_file(archive).sha256 != SOURCE_SHA256:
        archive.unlink()
        raise NightscribeError(f"The downloaded source of {SOURCE} has an unexpected hash. Check pip's configuration.")
    with tarfile.open(archive) as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)  # Missing before Python 3.11.4.
        tar.extractall(folder)
    return folder / archive.name.removesuffix(".tar.gz")


def _blas_options(tools: Path, built: Path) -> list[str]:
    package = next(tools.glob("lib/python*/site-packages/scipy_openblas32"))
    for library in [*package.glob("lib/*.so*"), *package.parent.glob("scipy_openblas32.libs/*.so*")]:
        shutil.copy(library, built)
    # That OpenBLAS prefixes its symbols.
    renames = " ".join(f"-D{name}=scipy_{name}" for name in BLAS_FUNCTIONS)
    return [
        "-DGGML_BLAS=ON",
        "-DGGML_BLAS_VENDOR=OpenBLAS",
        f"-DBLAS_LIBRARIES={package / 'lib/libscipy_openblas.so'}",
        f"-DBLAS_INCLUDE_DIRS={package / 'include'}",
        f"-DCMAKE_CXX_FLAGS={renames} -march=native -fopenmp-simd -I{shlex.quote(str(package / 'include'))}",
    ]


@cache
def _processor() -> list[str]:
    with suppress(OSError):
        first = Path("/proc/cpuinfo").read_text().split("\n\n")[0].splitlines()
        return [line for line in first if line.startswith(("model name", "flags", "Features", "CPU part"))]
    return [platform.machine()]
