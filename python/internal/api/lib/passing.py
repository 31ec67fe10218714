"""The base class of message-passing kernels."""

from typing import Any, Callable, Mapping

import graphfold as gf
from graphfold import _native
from graphfold._module import Module
from graphfold._reducers import Reducer, native_form
from graphfold._schedule import Schedule, fields_of

_Fields = Mapping[str, gf.Tensor] | None
_FIELD_GROUPS = ("src", "dst", "edge", "ndata")
# The id of each kernel whose forward is running, with the thread that runs it.
_in_forward: set[tuple[int, int]] = set()


def _taken_by(method: Any, positional: int, parameters: dict[str, Any]) -> dict[str, Any]:
    names = _native.keywords_of(method, positional)
    return {name: value for name, value in parameters.items() if names is None or name in names}


class MessagePassing(Module):
    """Computes out[i] = node(dst[i], reducer over the edges e = (j -> i) of edge(src[j], dst[i], edge[e])).

    A subclass defines edge(self, src, dst, edge, ...), and may define reducer and node(self, dst, aggregate, ...).
    One that defines forward is called through that, and calls self(graph=...) there to pass messages.
    """

    reducer: Reducer = gf.sum()
    schedule: Schedule | None = None
    edge: Callable[..., Any]
    node: Callable[..., Any]

    # Made on first use, since a subclass need not call super().__init__().
    _graphfold_kernel: "_native.Kernel | None" = None

    def _graphfold_calls(self) -> "_native.Kernel":
        if self._graphfold_kernel is None:
            self._graphfold_kernel = _native.new_kernel(type(self).__name__)
        return self._graphfold_kernel

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        """Calls forward, or from inside that passes messages."""
        return self._graphfold_call(self.forward, args, keywords)

    def _graphfold_call(self, forward: Any, args: Any, keywords: dict[str, Any]) -> Any:
        taken, here = _taken_by(self.forward, 0, keywords), (id(self), _native.thread())
        if here in _in_forward or any(key in keywords and key not in taken for key in _FIELD_GROUPS):
            return self._graphfold_pass(*args, **keywords)
        try:
            _in_forward.add(here)
            return forward(*args, **keywords)
        finally:
            _in_forward.discard(here)

    def _graphfold_functions(self, parameters: dict[str, Any]) -> tuple[Any, Any]:
        """The edge and node functions, with the parameters that each names."""
        name = type(self).__name__
        message, update = getattr(self, "edge", None), getattr(self, "node", None)
        if not callable(message):
            raise TypeError(f"{name} needs a method edge(self, src, dst, edge)")
        if update is not None and not callable(update):
            raise TypeError(f"{name}.node must be a method node(self, dst, aggregate)")
        for_edge = _taken_by(message, 3, parameters)
        for_node = {} if update is None else _taken_by(update, 2, parameters)
        for key in parameters:
            if key not in for_edge and key not in for_node:
                raise TypeError(f"{name} got the parameter '{key}', which neither edge() nor node() names")
        return (
            lambda *fields: message(*fields, **for_edge),
            None if update is None else lambda *fields: update(*fields, **for_node),
        )

    def _graphfold_pass(
        self,
        /,
        graph: gf.Graph | None = None,
        *surplus: Any,
        src: _Fields = None,
        dst: _Fields = None,
        edge: _Fields = None,
        ndata: _Fields = None,
        **parameters: Any,
    ) -> Any:
        """Records the kernel on a graph. Other keywords go to whichever of edge and node names them."""
        if graph is None or surplus:
            raise TypeError(f"{type(self).__name__} is called with keywords: graph=, and src=, dst=, edge= or ndata=")
        message, update = self._graphfold_functions(parameters)
        reducer, schedule = native_form(self.reducer), fields_of(self.schedule)
        return self._graphfold_calls().call(graph, src, dst, edge, ndata, reducer, message, update, schedule)

    forward: Callable[..., Any] = _graphfold_pass

    def messages(
        self,
        /,
        graph: gf.Graph,
        *,
        src: _Fields = None,
        dst: _Fields = None,
        edge: _Fields = None,
        ndata: _Fields = None,
        **parameters: Any,
    ) -> Any:
        """What edge returns, with a row for every edge, in edge order. It takes the arguments of a call."""
        message = self._graphfold_functions(parameters)[0]
        return self._graphfold_calls().messages(graph, src, dst, edge, ndata, message, fields_of(self.schedule))

    def tune(
        self,
        /,
        graph: gf.Graph,
        *,
        src: _Fields = None,
        dst: _Fields = None,
        edge: _Fields = None,
        ndata: _Fields = None,
        **parameters: Any,
    ) -> Schedule:
        """Times a call under several schedules, and sets and returns the fastest, which is remembered on disk.

        It takes the arguments of a call, and candidates=[...] in place of the search unless edge or node names that.
        """
        methods = (getattr(self, "edge", None), 3), (getattr(self, "node", None), 2)
        named = any(callable(f) and "candidates" in (_native.keywords_of(f, n) or ()) for f, n in methods)
        candidates = None if named else parameters.pop("candidates", None)
        if candidates is not None:
            candidates = [fields_of(candidate) for candidate in candidates]
        message, update = self._graphfold_functions(parameters)
        calls, reducer = self._graphfold_calls(), native_form(self.reducer)
        self.schedule = Schedule(**calls.tune(graph, src, dst, edge, ndata, reducer, message, update, {}, candidates))
        return self.schedule

    @property
    def last_schedule(self) -> Schedule:
        """The schedule with which the last call visits its edges, with every field filled in."""
        return Schedule(**self._graphfold_calls().last_schedule())

    def explain(self) -> str:
        """The last call's relation and reducer, what was fused and hoisted, and the schedule with its reasons."""
        return self._graphfold_calls().explain()

    def ir(self, stage: str) -> str:
        """The last call's program at a stage: "domain", "iter" or "kernel", or on a device "task" or "ttir"."""
        return self._graphfold_calls().ir(stage)

    def code(self, kind: str) -> str:
        """The last call's generated code: "llvm" or "asm", or on a device "ptx"."""
        return self._graphfold_calls().code(kind)

    @property
    def cache_info(self) -> dict[str, int]:
        """How many runs found their code compiled ("hits"), and how many compiled it ("misses")."""
        return self._graphfold_calls().cache_info
