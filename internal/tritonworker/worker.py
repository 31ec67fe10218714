"""Compiles TTIR with Triton, one kernel after another.

Requests are lines of JSON on standard input, and replies go to descriptor 3, since Triton prints on
the other two. The first reply is a greeting. The process ends when its input does.
"""

import base64
import contextlib
import io
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

Message = dict[str, Any]

# The launcher gives a kernel none of these.
UNSUPPORTED = {
    "global_scratch_size": "global scratch memory",
    "profile_scratch_size": "scratch memory for profiling",
    "launch_cooperative_grid": "a cooperative launch",
    "launch_pdl": "a dependent launch",
}

# Triton takes it for granted that a loop combines its steps by the op that reduces each, so this pass
# turns the largest of some sums into a sum of largest terms. Even where the ops agree, it regroups the terms.
UNSOUND_PASSES = ["optimize_thread_locality"]

# A program on Blackwell has so many columns of tensor memory.
TENSOR_COLUMNS = 512


class Refused(Exception):
    """The kernel cannot be used, though Triton has no complaint."""


class WideFloat64(RuntimeError):
    """See check_products."""


def greet() -> Message:
    """Names the Triton that this interpreter has. The caller judges the version."""
    try:
        import triton
    except ImportError as error:
        return {"error": f"cannot import triton: {error}"}
    return {"triton": getattr(triton, "__version__", "of no version")}


def find_ptxas() -> None:
    """Points Triton to the ptxas beside the interpreter, where conda puts it, unless the user has chosen one."""
    ptxas = os.environ.get("TRITON_PTXAS_PATH") or shutil.which("ptxas", path=os.path.dirname(sys.executable))
    if ptxas:
        os.environ.setdefault("TRITON_PTXAS_PATH", ptxas)
        os.environ.setdefault("TRITON_PTXAS_BLACKWELL_PATH", ptxas)


def target_of(arch: str) -> Any:
    from triton.backends.compiler import GPUTarget

    if arch.startswith("sm_"):
        return GPUTarget("cuda", int(arch[3:]), 32)
    return GPUTarget("hip", arch, 64 if arch.startswith("gfx9") else 32)


def simplify(module: Any) -> None:
    """Stands for Triton's first stage, less `combine`, which regroups sums and turns them into tf32 products."""
    from triton._C.libtriton import ir, passes

    manager = ir.pass_manager(module.context)
    manager.enable_debug()
    passes.common.add_canonicalizer(manager)
    passes.ttir.add_reorder_broadcast(manager)
    passes.common.add_cse(manager)
    passes.ttir.add_triton_licm(manager)
    passes.common.add_symbol_dce(manager)
    passes.ttir.add_loop_unroll(manager)
    manager.run(module, "simplify")


def number_in(text: str, pattern: str) -> int:
    found = re.search(pattern, text)
    return int(found.group(1)) if found else 0


def check_launch(metadata: Message, name: str) -> None:
    if metadata["name"] != name:
        raise Refused(f"its function is named {metadata['name']}")
    if metadata["num_ctas"] != 1:
        raise Refused("it needs clusters, which the launcher does not provide")
    if (metadata.get("tmem_size") or 0) > TENSOR_COLUMNS:
        raise Refused(f"it needs {metadata['tmem_size']} columns of tensor memory, and a GPU has {TENSOR_COLUMNS}")
    for key, need in UNSUPPORTED.items():
        if metadata.get(key):
            raise Refused(f"it needs {need}, which the launcher does not provide")


@contextlib.contextmanager
def leaving_out(names: list[str]) -> Iterator[None]:
    """Keeps the back ends from adding some passes to their pipelines."""
    from triton._C.libtriton import passes

    usual = {"add_" + name: getattr(passes.ttgpuir, "add_" + name) for name in names}
    vars(passes.ttgpuir).update(dict.fromkeys(usual, lambda _manager: None))
    try:
        yield
    finally:
        vars(passes.ttgpuir).update(usual)


def compile_kernel(request: Message) -> Message:
    """Two of Triton's optimizations break a few valid kernels, which then do without them."""
    skipped: list[str] = []
    while True:
        try:
            with leaving_out(UNSOUND_PASSES + skipped):
                return {**run_stages(request), "skipped_passes": skipped}
        except RuntimeError as error:
            culprit = "accelerate_matmul" if isinstance(error, WideFloat64) else "remove_layout_conversions"
            if culprit in skipped or not (isinstance(error, WideFloat64) or "PassManager" in str(error)):
                raise
            skipped.append(culprit)


def check_products(module: Any) -> None:
    """Triton takes several elements at once if an operand depends on a narrow load, and for float64 then aborts."""
    if re.search(r"xf64, #ttg\.dot_op<\{[^}]*kWidth = (?!1\b)", str(module)):
        raise WideFloat64("a float64 product has a layout that Triton cannot lower")


def run_stages(request: Message) -> Message:
    from triton._C.libtriton import ir
    from triton.backends.compiler import Language
    from triton.compiler.compiler import make_backend

    target = target_of(request["arch"])
    backend = make_backend(target)
    options = backend.parse_options(
        {
            "num_warps": request["warps"],
            "num_stages": request["stages"],
            "enable_fp_fusion": False,
            "enable_reflect_ftz": False,
        }
    )
    context = ir.context()
    ir.load_dialects(context)
    backend.load_dialects(context)
    module = ir.parse_mlir_module(request["file"], context)
    module.context = context
    simplify(module)

    stages: Message = {}
    backend.add_stages(stages, options, Language.TRITON)
    del stages["ttir"]
    metadata = {"target": target, **vars(options)}
    products = [module]
    # What ptxas reports is printed, and so is the whole PTX if it fails.
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        for name, stage in stages.items():
            products.append(stage(products[-1], metadata))
            if name == "ttgir" and target.backend == "cuda":
                check_products(products[-1])
    check_launch(metadata, request["name"])

    assembly, image = products[-2:]
    if target.backend == "cuda":
        registers = number_in(printed.getvalue(), r"Used (\d+) registers")
        spilled = number_in(printed.getvalue(), r"(\d+) bytes spill stores")
    else:
        registers = number_in(assembly, r"\.vgpr_count:\s*(\d+)")
        spilled = 4 * number_in(assembly, r"\.vgpr_spill_count:\s*(\d+)")
    return {
        "image": base64.b64encode(image).decode(),
        "assembly": assembly,
        "warps": metadata["num_warps"],
        "shared_bytes": metadata["shared"],
        "registers": registers,
        "spilled_bytes": spilled,
    }


def answer(request: Message) -> Message:
    # The caller removes this folder, whatever becomes of the process.
    os.chdir(request["folder"])
    tempfile.tempdir = request["folder"]
    try:
        return compile_kernel(request)
    except Exception as error:
        return {"error": str(error) or type(error).__name__}
    finally:
        os.chdir("/")


def main() -> None:
    os.set_inheritable(3, False)
    # Line information would make the binary depend on the file's path.
    os.environ.update(TRITON_DISABLE_LINE_INFO="1", TRITON_DUMP_PTXAS_LOG="1")
    find_ptxas()
    with open(3, "w", buffering=1) as replies:
        print(json.dumps(greet()), file=replies)
        for line in sys.stdin:
            print(json.dumps(answer(json.loads(line))), file=replies)


if __name__ == "__main__":
    main()
