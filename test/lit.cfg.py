# ruff: noqa: F821 - lit provides `config` and `lit_config`.
import atexit
import os
import shlex
import shutil
import subprocess
import tempfile

import lit.formats

config.name = "regtrim"
config.test_format = lit.formats.ShTest()
config.suffixes = [".cu", ".test"]
config.excludes = ["Inputs", "unit", "driver", "runtime", "include"]
config.test_source_root = source = os.path.dirname(__file__)

config.environment["PATH"] = os.pathsep.join(
    [
        config.regtrim_dir,
        os.path.dirname(config.filecheck),
        os.path.dirname(config.nvcc),
        os.environ["PATH"],
    ]
)
config.environment["REGTRIM_CACHE_DIR"] = f"{config.test_exec_root}/cache/regtrim"
# Reading the CUDA headers is most of a short run of regtrim, so the tests share that.
# The folder holds 32 sets of flags; tests with many of their own get one inside it.
precompiled = tempfile.mkdtemp(prefix="regtrim-tests-")
atexit.register(shutil.rmtree, precompiled)
config.environment["REGTRIM_PRECOMPILED_DIR"] = precompiled
config.environment["LLVM_DISABLE_SYMBOLIZATION"] = "1"

# A test that requires `slow` runs under `--param slow`, and then no other does.
if "slow" in lit_config.params:
    config.available_features.add("slow")
    config.limit_to_features = {"slow"}

# A version manager's wrapper takes longer to start than Python does.
ask = [config.python, "-c", "import sys; print(sys.executable)"]
config.python = subprocess.check_output(ask, text=True).strip()

if shutil.which("nvidia-smi") and subprocess.call(["nvidia-smi", "-L"]) == 0:
    config.available_features.add("gpu")

if shutil.which("nvdisasm", path=config.environment["PATH"]):
    config.available_features.add("nvdisasm")

if shutil.which("regtrim-fuzzer", path=config.regtrim_dir):
    config.available_features.add("fuzzer")

version = subprocess.check_output([config.nvcc, "--version"], text=True)
# Register counts belong to one compiler release.
if "release 13.0," in version:
    config.available_features.add("nvcc-13.0")
if "release 12." not in version:
    config.available_features.add("cuda-13")

cpu_run = [config.python, f"{source}/cpu-runner/run_on_cpu.py"]
cpu_run += ["--clang", config.clang, "--cache", f"{config.test_exec_root}/cache/cpu"]
resources = subprocess.check_output([config.clang, "-print-resource-dir"], text=True)
# Spelled out, because Clang does not recognise every toolkit's layout.
clang_cuda = [config.clang, "-x", "cuda", "-std=c++17", "--cuda-gpu-arch=sm_90"]
clang_cuda += ["-nocudainc", "-nocudalib", "-Wno-unknown-cuda-version"]
clang_cuda += ["--cuda-feature=+ptx83", "-Xclang", "-target-sdk-version=12.0"]
clang_cuda += [f"-isystem{resources.strip()}/include/cuda_wrappers"]
clang_cuda += [f"-isystem{config.cuda_include}"]
clang_cuda += [f"-idirafter{source}/../lib/Frontend/Headers/fallback"]
clang_cuda += ["-include", "__clang_cuda_runtime_wrapper.h"]
clang_check = [config.python, f"{source}/Inputs/clang_check.py", shlex.join(clang_cuda)]

# Clang as a project's compiler, which has to find the toolkit itself.
toolkit = os.path.dirname(os.path.dirname(os.path.realpath(config.nvcc)))
clang_driver = [config.clang, f"--cuda-path={toolkit}", "-w"]
probe = ["--cuda-gpu-arch=sm_80", "-fsyntax-only", "-x", "cuda", os.devnull]
if subprocess.call(clang_driver + probe, stderr=subprocess.DEVNULL) == 0:
    config.available_features.add("clang-cuda")

if any(os.path.exists(f"{toolkit}/{each}lib64/libnvvm.so") for each in ("nvvm/", "")):
    config.available_features.add("libnvvm")
if os.path.exists(libnvrtc := f"{toolkit}/lib64/libnvrtc.so"):
    config.available_features.add("libnvrtc")
if torch_python := os.environ.get("TORCH_PYTHON", ""):
    config.available_features.add("pytorch")
    config.environment["CUDA_HOME"] = os.environ.get("CUDA_HOME", toolkit)

config.substitutions += [
    ("%clang-driver", shlex.join(clang_driver)),
    ("%libnvrtc", shlex.quote(libnvrtc)),
    ("%torch-python", shlex.quote(torch_python)),
    ("%cuda-include", shlex.quote(config.cuda_include)),
    ("%cmake", shlex.quote(config.cmake)),
    ("%cpack", shlex.quote(config.cpack)),
    ("%build", shlex.quote(config.build)),
    ("%cpu-run", shlex.join(cpu_run)),
    ("%clang-cuda", shlex.join(clang_cuda)),
    ("%clang-check", shlex.join(clang_check)),
    ("%python", shlex.quote(config.python)),
    ("%examples", shlex.quote(os.path.normpath(f"{source}/../docs/examples"))),
    ("%tools", shlex.quote(f"{source}/Inputs")),
    ("%query", shlex.join([config.python, f"{source}/Inputs/query.py"])),
    ("%exits", shlex.join([config.python, f"{source}/Inputs/exits.py"])),
    ("%regtrim", shlex.quote(f"{config.regtrim_dir}/regtrim")),
    ("%force", "regtrim fix --arch sm_90 -j1 -v --force --passes"),
]
