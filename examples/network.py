"""The graph file that the graph algorithms read, and the table that they print."""

import sys
from typing import Any

import graphfold as gf


class Network:
    """A square graph with its weights, if it has any, and the file's own id of each node."""

    def __init__(self, path: str, undirected: bool = False) -> None:
        try:
            data = gf.io.read_graph(path, undirected=undirected, dtype=gf.float64)
        except (OSError, ValueError) as error:
            sys.exit(str(error))
        if data.graph.num_src != data.graph.num_dst or data.graph.num_dst == 0:
            sys.exit(f"{path}: the graph must be square and have a node or more, not {data.graph}")
        self.path, self.graph, self.weight = path, data.graph, data.weight
        self.ids = [str(each) for each in (data.ids if isinstance(data.ids, list) else data.ids.tolist())]

    def node(self, name: str | None) -> int:
        """The node with an id of the file, or for None the first."""
        if name is not None and name not in self.ids:
            sys.exit(f"{self.path}: no node has the id {name}; the first are {', '.join(self.ids[:3])}")
        return 0 if name is None else self.ids.index(name)

    def print_table(self, values: list[Any]) -> None:
        print("\n".join(f"{name} {value}" for name, value in zip(self.ids, values)))


def report(summary: str, result: gf.Tensor) -> None:
    """Writes to standard error, which leaves the output a plain table."""
    print(f"{summary} on {result.execution['backend']}", file=sys.stderr)
