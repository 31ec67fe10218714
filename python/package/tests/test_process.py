"""Signals, forks, MPI and the other libraries of a process."""

import functools
import shutil
import signal
import sys
from pathlib import Path

import graphfold as gf
import pytest
from processes import PRELUDE, ROOT, output, printed, run, script

# interrupt() sends SIGINT once the main thread has spent some time in the library.
INTERRUPT = """
endless(1).realize()
def interrupt(times=1):
    def send():
        for _ in range(times):
            start = time.process_time()
            while time.process_time() < start + 0.2:
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)
    threading.Thread(target=send).start()
"""


@pytest.mark.parametrize(
    "action",
    [
        "endless().realize()",
        "gf.jit(lambda: endless().tolist())()",
        "Double()(graph=gf.Graph.dense(1 << 22), src={'x': gf.ones([1 << 22]).realize()}).realize()",
        "while True: gf.repeat(gf.ones([2]), lambda x: Double()(graph=gf.Graph.dense(2), src={'x': x}), iterations=1)",
    ],
    ids=["loop", "nested", "kernel", "recording"],
)
def test_ctrl_c_stops(action, tmp_path):
    code = f"""
for _ in range(3):
    try:
        interrupt()
        {action}
    except KeyboardInterrupt as error:
        print(error.__context__, work())
    signal.signal(signal.SIGINT, signal.default_int_handler)
"""
    assert printed(tmp_path, PRELUDE + INTERRUPT + code) == ["None works"] * 3


def test_ctrl_c_stops_a_reader(tmp_path):
    code = """
os.mkfifo("edges.txt")
def feed():
    with open("edges.txt", "wb", buffering=0) as pipe:
        pipe.write(b"1 2\\n" * 100000)
        os.kill(os.getpid(), signal.SIGINT)
        try:
            while True:
                pipe.write(b"1 2\\n" * 1000)
                time.sleep(0.001)
        except BrokenPipeError:
            pass
threading.Thread(target=feed).start()
try:
    gf.io.read_graph("edges.txt")
except KeyboardInterrupt:
    print(work())
"""
    assert printed(tmp_path, PRELUDE + code) == ["works"]


def test_uncaught_ctrl_c_ends_python_as_usual(tmp_path):
    done = run(sys.executable, script(tmp_path, PRELUDE + INTERRUPT + "interrupt()\nendless().realize()"))
    assert done.returncode == -signal.SIGINT and done.stderr.endswith("KeyboardInterrupt\n")
    assert done.stderr.count("File ") == 1


def test_a_users_handler_runs_and_only_a_second_ctrl_c_stops_the_call(tmp_path):
    code = """
signal.signal(signal.SIGINT, lambda *_: print("handled"))
os.mkfifo("edges.txt")
def feed():
    with open("edges.txt", "wb", buffering=0) as pipe:
        pipe.write(b"1 2\\n" * 100000)
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.1)
        pipe.write(b"1 2\\n" * 900000)
threading.Thread(target=feed).start()
print(gf.io.read_graph("edges.txt").graph.num_edges)
try:
    interrupt(2)
    endless().realize()
except KeyboardInterrupt:
    print(work())
"""
    assert printed(tmp_path, PRELUDE + INTERRUPT + code) == ["handled", "1000000", "handled", "works"]


def test_other_signals_stay_pythons(tmp_path):
    code = """
work()
for number in signal.SIGTERM, signal.SIGUSR1, signal.SIGALRM:
    signal.signal(number, lambda number, _: print(signal.Signals(number).name))
    signal.raise_signal(number)
reader, writer = os.pipe()
os.close(reader)
try:
    os.write(writer, b"x")
except BrokenPipeError:
    print(work())
"""
    assert printed(tmp_path, PRELUDE + code) == ["SIGTERM", "SIGUSR1", "SIGALRM", "works"]


def test_a_forked_child_is_refused_and_a_spawned_one_works(tmp_path):
    code = """
import multiprocessing
if __name__ == "__main__":
    kept, dropped = gf.ones([2]), gf.ones([3])
    work()
    if os.fork() == 0:
        del dropped
        try:
            kept + 1
        except RuntimeError as error:
            print("spawn" in str(error))
        sys.exit(7)
    print(os.waitstatus_to_exitcode(os.wait()[1]))
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(pool.apply(work), pool.apply(gf.exp, [kept - 1]).tolist(), work())
"""
    lines = printed(tmp_path, PRELUDE + code, PYTHONWARNINGS="ignore:This process")
    assert lines == ["True", "7", "works [1.0, 1.0] works"]


@pytest.mark.parametrize("first", ["graphfold", "torch"])
def test_beside_torch_and_its_workers(first, tmp_path):
    code = """
import scipy.sparse, torch
work()
loader = torch.utils.data.DataLoader(range(4), batch_size=2, num_workers=1, multiprocessing_context="fork")
print([(batch.float() @ batch.float()).item() for batch in loader], work())
"""
    lines = printed(tmp_path, f"import {first}\n" + PRELUDE + code, PYTHONWARNINGS="ignore:This process")
    assert lines == ["[1.0, 13.0] works"]


@pytest.mark.parametrize("first", ["graphfold", "triton"])
def test_beside_triton(first, tmp_path):
    code = """
import triton, triton.language as tl
from triton.backends.compiler import GPUTarget
@triton.jit
def twice(x):
    tl.store(x, 2 * tl.load(x))
print(work())
kernel = triton.compile(triton.compiler.ASTSource(twice, {"x": "*fp32"}), target=GPUTarget("cuda", 80, 32))
print(".entry twice" in kernel.asm["ptx"], endless(2).realize().execution["backend"])
"""
    python = Path(output(ROOT / "scripts/setup-triton").strip())
    variables = {"TRITON_CACHE_DIR": str(tmp_path), "TRITON_PTXAS_PATH": str(python.with_name("ptxas"))}
    assert printed(tmp_path, f"import {first}\n" + PRELUDE + code, python, **variables) == ["works", "True cpu-llvm"]


def test_a_missing_llvm_says_what_to_install(tmp_path):
    package = shutil.copytree(Path(gf.__file__).parent, tmp_path / "graphfold")
    library = package / "libgraphfold.so"
    library.write_bytes(library.read_bytes().replace(b"libMLIR.so.22.1\0", b"libMLIR.so.22.x\0"))
    last = run(sys.executable, "-c", "import graphfold", cwd=tmp_path).stderr.splitlines()[-1]
    assert last.startswith("ImportError: ") and "apt-get install libllvm22 libmlir-22" in last


@functools.cache
def own_shared_memory():
    """Gives a command its own /dev/shm, if the system allows. What an aborted job leaves there can stop a later one."""
    words = "unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs tmpfs /dev/shm && exec "$@"', "sh"
    return words if shutil.which("unshare") and run(*words, "true").returncode == 0 else ()


def run_ranks(folder, code):
    """Unlike hydra, gforker listens on no network."""
    mpiexec = Path(output(ROOT / "scripts/setup-mpi").strip())
    variables = {"UCX_TLS": "self,sm", "GF_MPI_LIBRARY": str(mpiexec.parents[1] / "lib/libmpi_abi.so.1")}
    launcher = *own_shared_memory(), f"{mpiexec}.gforker", "-n", 2
    return run(*launcher, sys.executable, script(folder, PRELUDE + code), **variables)


def test_ranks_work_together_and_leave(tmp_path):
    code = """
import subprocess
part = gf.Graph.regular(8, 2).halo()
out = Double()(graph=part, src={"x": gf.ones([4])})
total = gf.distributed.all_sum(out.sum()).item()
if gf.distributed.rank() == 0:
    subprocess.run([sys.executable, "-c", "import graphfold"], check=True)
    print(total, out.execution["backend"])
"""
    done = run_ranks(tmp_path, code)
    assert (done.returncode, done.stdout, done.stderr) == (0, "32.0 cpu-llvm\n", "")


@pytest.mark.parametrize(
    "ending, message",
    [("1 / 0", "ZeroDivisionError"), ("sys.exit(3)", "rank 1 has failed"), ("sys.exit()", "the end of the program")],
)
def test_a_rank_that_ends_early_ends_the_job(ending, message, tmp_path):
    done = run_ranks(tmp_path, f"if gf.distributed.rank() == 1:\n    {ending}\nprint(gf.distributed.all_sum(1))")
    assert done.returncode != 0 and done.stdout == "" and message in done.stderr
