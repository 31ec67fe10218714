"""Reading and writing files, in the folder given as the argument."""

import sys

import graphfold as gf
import graphfold.io
from expect import compiled, equal


def written(name: str, text: str) -> str:
    path = f"{sys.argv[1]}/{name}"
    with open(path, "w") as file:
        file.write(text)
    return path


class Weighted(gf.MessagePassing):
    def edge(self, src, dst, edge):
        return edge.w * src.x


pair = written("pair.txt", "0 1 2\n")
for data, want in [(gf.io.read_graph(pair), [0, 20]), (graphfold.io.read_matrix(pair), [40, 0])]:
    compiled(Weighted()(graph=data.graph, src={"x": gf.tensor([10.0, 20.0])}, edge={"w": data.weight}), want)

numbered = gf.io.read_graph(written("numbers.txt", "30 4 0.1\n4 4 1\n"), undirected=True, dtype=gf.float64)
equal((numbered.ids.tolist(), numbered.weight.tolist()), ([4, 30], [0.1, 1.0, 0.1]))
named = gf.io.read_graph(written("names.csv", "source,target\nzoë,al\n"))
equal((named.ids, named.weight), (["al", "zoë"], None))
assert named.ids is named.ids and named.graph is named.graph

gf.save(gf.arange(6).reshape(2, 3) * 2, sys.argv[1] + "/one.npy")
equal(gf.load(sys.argv[1] + "/one.npy").tolist(), [[0, 2, 4], [6, 8, 10]])
archive = {"x": gf.tensor(1.5), "mask": gf.tensor([True]), "none": gf.zeros([0, 2]), "ids": named.ids, "title": "t"}
gf.save(archive, sys.argv[1] + "/all.npz")
equal(gf.load(sys.argv[1] + "/all.npz"), archive)
