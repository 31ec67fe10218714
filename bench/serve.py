"""The peers' side of the benchmarks: reads a JSON request a line, and answers each with times by peer."""

import json
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from layers import LAYERS, causal_peer, gcn_peers, pyg_peers
from peers import Peer, on_huge_pages, pagerank_peers, poisson_peer, scipy_peers, sparse_peers

Request = dict[str, Any]

# As in saved.go.
CHECKED_STEPS = 3
# A peer that takes this many times as long as the fastest gets no further turn.
HOPELESS = 2
# The share of elements that may differ, where rounding decides close calls: whether
# a pair is near, on which side of relu's kink a value is, or a gradient's sign for Adam.
STRAYS = {"radius": 1e-4, "knn": 1e-4, "relu-mlp": 1e-3, "gcn": 1e-4}


def check(name: str, model: str, ours: list[Any], theirs: list[Any]) -> None:
    """Fails if a peer's results differ from Graphfold's by more than rounding."""
    rounding = 1e-2 if model == "poisson" else 1e-4  # Two solvers may stop a step apart.
    for mine, other in zip(ours, theirs, strict=True):
        close = np.isclose(mine, np.asarray(other).reshape(mine.shape), rounding, rounding * max(mine.std(), 1))
        if (~close).sum() > STRAYS.get(model, 0) * close.size:
            raise AssertionError(f"{name} differs from Graphfold in {(~close).sum()} of {close.size} elements")


def peers_of(request: Request, arrays: list[Any], ours: list[Any]) -> dict[str, Peer]:
    match model := request["model"]:
        case "matmul":
            return {"PyTorch": lambda: [torch.from_numpy(arrays[2]) @ torch.from_numpy(arrays[3])]}
        case "pagerank":
            return pagerank_peers(*arrays)
        case "poisson":
            return {"SciPy's CG": poisson_peer(arrays[2], ours[0])}
        case "causal":
            return {"PyTorch SDPA": causal_peer(request["train"], arrays[2:])}
        case "radius" | "knn":
            return scipy_peers(model, request["cutoff"], *arrays[2:])
        case "gcn":
            return gcn_peers(0.5, arrays)
    return pyg_peers(model, request["train"], arrays) if model in LAYERS else sparse_peers(model, arrays)


def prepare(request: Request) -> tuple[dict[str, Peer], dict[str, list[float]]]:
    """Returns the peers of a workload, each checked against Graphfold, and the seconds of their first calls."""
    torch.compiler.reset()  # Otherwise a layer that has seen other sizes is compiled for any size, and is slower.
    with np.load(Path(request["folder"]) / "workload.npz") as saved:
        inputs = sorted(name for name in saved if name.startswith("input"))
        arrays = [on_huge_pages(saved[name]) for name in ("offsets", "sources", *inputs)]
        ours = [saved[name] for name in sorted(saved) if name.startswith("result")]
    model = request["model"]
    if model == "gcn":
        for name, step in gcn_peers(0, arrays).items():
            check(name, model, ours, [step() for _ in range(CHECKED_STEPS)][-1])
        torch.compiler.reset()
    peers = {name: peer for name, peer in peers_of(request, arrays, ours).items() if name.startswith(request["peer"])}
    first = {}
    for name, peer in peers.items():
        start = time.perf_counter()
        theirs = peer()
        first[name] = [time.perf_counter() - start]
        if model != "gcn":
            check(name, model, ours, theirs)
    return peers, first


def sample(peer: Peer, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        peer()
    return (time.perf_counter() - start) / calls


def turn(peer: Peer, request: Request) -> list[float]:
    """Does what turn does in timing.go."""
    end, calls = time.perf_counter() + request["turn_seconds"], 1
    while (warming := sample(peer, calls)) * calls < request["sample_seconds"]:
        calls *= 2
    times: list[float] = []
    while len(times) < request["repeats"] and time.perf_counter() < end:
        times.append(sample(peer, calls))
    return times or [warming]


def serve() -> None:
    peers: dict[str, Peer] = {}
    for line in sys.stdin:
        request = json.loads(line)
        if request["folder"]:
            peers.clear()
            peers, times = prepare(request)
        if not request["cold"]:
            times = {name: turn(peer, request) for name, peer in peers.items()}
            best = min(min(seconds) for seconds in times.values())
            peers = {name: peer for name, peer in peers.items() if min(times[name]) < HOPELESS * best}
        print(json.dumps(times), flush=True)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Sparse")
    serve()
