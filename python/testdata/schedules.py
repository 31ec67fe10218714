"""Schedules as values, forced and tuned."""

from typing import Any

from expect import equal, kernel, near, parameter, raises

import graphfold as gf

graph = gf.Graph.from_csr([0, 2, 3, 5], [0, 2, 1, 0, 1])
x = gf.tensor([1.0, 2.0, 4.0])
sums = [5.0, 2.0, 3.0]


class Pull(gf.MessagePassing):
    def edge(self, src: Any, dst: Any, edge: Any) -> Any:
        return src.x


def values() -> None:
    s = gf.Schedule(tile=0, axis="edges", lanes=4)
    equal(repr(s), "gf.Schedule(axis='edges', lanes=4, tile=0)")
    assert s == gf.Schedule(axis="edges", lanes=4, tile=0) and s != s.replace(tile=None) and s != "edges"
    equal((s.axis, s.lanes, s.tile, s.unroll), ("edges", 4, 0, None))
    equal(len({s, s.replace(), gf.Schedule(), gf.Schedule(work=None)}), 2)
    raises(AttributeError, "replace(lanes=", lambda: setattr(s, "lanes", 8))
    raises(ValueError, "power of two", lambda: gf.Schedule(lanes=3))
    raises(ValueError, "lanes is 0; it must be from 1 to 64", lambda: gf.Schedule(lanes=0))
    raises(ValueError, "tile is 257", lambda: s.replace(tile=257))
    raises(ValueError, "prefetch is -1", lambda: gf.Schedule(prefetch=-1))
    raises(ValueError, "does not fit", lambda: gf.Schedule(stream=2**70))
    raises(ValueError, "features, edges or rows", lambda: gf.Schedule(axis=""))
    raises(ValueError, "features, edges or rows", lambda: gf.Schedule(axis="columns"))
    raises(TypeError, "unroll must be an int", lambda: s.replace(unroll=2.0))
    raises(TypeError, "tiles", lambda: s.replace(tiles=8))


def forcing() -> None:
    pull = Pull()
    raises(KeyError, "not been called", lambda: pull.last_schedule)
    near(pull(graph=graph, src={"x": x}), sums)
    usual = pull.last_schedule
    assert usual.axis == "edges" and usual.tile == 0 and "forced" not in pull.explain()
    assert "graph class: usual" in pull.explain()

    pull.schedule = gf.Schedule(axis="features", prefetch=3)
    near(pull(graph=graph, src={"x": x}), sums)
    ran = pull.last_schedule
    equal((ran.axis, ran.prefetch, ran.block), ("features", 3, usual.block))
    assert "forced schedule: axis=features prefetch=3" in pull.explain(), pull.explain()
    near(pull.messages(graph=graph, src={"x": x}), [1.0, 4.0, 2.0, 1.0, 2.0])
    equal(pull.last_schedule.prefetch, 3)

    for schedule in (usual, None):
        pull.schedule = schedule
        near(pull(graph=graph, src={"x": x}), sums)
        equal(pull.last_schedule, usual)

    pull.schedule = gf.Schedule(axis="rows")
    raises(ValueError, "schedules.py:", lambda: pull(graph=graph, src={"x": x}).tolist())
    raises(ValueError, "bounds differ from row to row", pull.explain)
    raises(TypeError, "gf.Schedule or None", lambda: kernel(pull.edge, schedule="edges")(graph=graph, src={"x": x}))


def in_loops_and_jit() -> None:
    class Narrow(Pull):
        schedule = gf.Schedule(lanes=2)

    narrow = Narrow()
    near(gf.repeat(x, lambda u: narrow(graph=graph, src={"x": u}), iterations=2), [8.0, 2.0, 7.0])
    equal(narrow.last_schedule.lanes, 2)

    step = gf.jit(lambda u: narrow(graph=graph, src={"x": u}) * 2)
    for _ in range(2):
        out = step(x)
        near(out, [10.0, 4.0, 6.0])
        assert "lanes = 2" in out.mlir()

    u = parameter([1.0, 2.0, 4.0])
    near(gf.autograd.grad(narrow(graph=graph, src={"x": u}).sum(), u), [2.0, 2.0, 1.0])
    raises(TypeError, "tune it before", lambda: gf.jit(lambda u: narrow.tune(graph=graph, src={"x": u}))(x))


def tuning() -> None:
    pull, offered = Pull(), [gf.Schedule(lanes=2), gf.Schedule(axis="features")]
    winner = pull.tune(graph=graph, src={"x": x}, candidates=offered)
    assert winner in offered and pull.schedule == winner
    near(pull(graph=graph, src={"x": x}), sums)
    assert "tuned schedule" in pull.explain() and "the fastest of 2" in pull.explain(), pull.explain()

    raises(ValueError, "axis=rows", lambda: pull.tune(graph=graph, src={"x": x}, candidates=[gf.Schedule(axis="rows")]))
    raises(ValueError, "empty", lambda: pull.tune(graph=graph, src={"x": x}, candidates=[]))
    raises(TypeError, "gf.Schedule", lambda: pull.tune(graph=graph, src={"x": x}, candidates=[8]))
    equal(pull.schedule, winner)

    # Every trial sees the same draws, and a parameter may have the name of the option.
    noisy = kernel(lambda src, dst, edge, candidates: gf.nn.dropout(src.x * candidates))
    noisy.tune(graph=graph, src={"x": x}, candidates=2.0)
    noisy(graph=graph, src={"x": x}, candidates=2.0)
    assert "the fastest of" in noisy.explain() and "differed" not in noisy.explain(), noisy.explain()


values()
forcing()
in_loops_and_jit()
tuning()
