"""A pickle names private modules and attributes, so those must stay for as long as users have such files.

testdata/version-1.pickle holds `stored()`, as it was first written. Keep it: a new layout gets a file of its own.
"""

import pickle
from pathlib import Path

import graphfold as gf
import torch


class Layer(gf.MessagePassing):
    def __init__(self, reducer, net):
        self.reducer, self.net, self.schedule = reducer, net, gf.Schedule(lanes=4)

    def edge(self, src, dst, edge):
        return self.net(src.x)


def stored():
    gf.seed(1)
    torch.manual_seed(1)
    nets = [gf.nn.Linear(2, 2), gf.nn.MLP([2, 3, 2]), gf.nn.LayerNorm(2), gf.nn.Linear(2, 1, bias=False)]
    nets.append(torch.nn.Linear(2, 2))
    layers = [Layer(*pair) for pair in zip([gf.sum(), gf.mean(empty=1), gf.max(empty=2), gf.min(), gf.prod()], nets)]
    return {
        "layers": layers,
        "results": [result_of(layer) for layer in layers],
        "softmax": gf.online_softmax(),
        "tensor": gf.tensor([[1, 2]], gf.int32),
    }


def result_of(layer):
    x = gf.tensor([[1.0, 2.0], [3.0, 5.0], [0.5, -1.0]])
    return layer(graph=gf.Graph.from_coo([0, 1, 2], [2, 2, 0]), src={"x": x}).tolist()


def test_version_1_opens():
    old = pickle.loads((Path(__file__).parent / "testdata/version-1.pickle").read_bytes())
    assert (old["tensor"].tolist(), old["tensor"].dtype) == ([[1, 2]], gf.int32)
    assert type(old["softmax"]) is type(gf.online_softmax())
    for layer, want, new in zip(old["layers"], old["results"], stored()["layers"], strict=True):
        torch.testing.assert_close(result_of(layer), want, rtol=1e-5, atol=1e-5)
        assert (layer.schedule, list(layer.state_dict())) == (new.schedule, list(new.state_dict()))
