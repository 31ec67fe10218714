"""torch's layers and functions inside kernels, and kernels inside torch's modules."""

import copy
import pickle

import pytest
import torch
from torch import nn
from torch.autograd import grad
from torch.nn import functional
from torch.testing import assert_close

import graphfold as gf

EDGES = torch.tensor([[1, 4, 0, 2, 2, 3, 1, 0], [2, 0, 1, 2, 0, 1, 2, 3]])
GRAPH = gf.Graph.from_edge_index(EDGES, 5)


class Apply(gf.MessagePassing):
    def edge(self, src, dst, edge, function):
        return function(src.x)


def check(functions, x, parameters=()):
    """Compares functions of each edge's source with torch's, in one kernel."""
    kernel, inputs = Apply(), [x.requires_grad_(), *parameters]
    found = kernel.messages(graph=GRAPH, src={"x": x}, function=lambda row: tuple(f(row) for f in functions))
    wanted = [torch.stack([f(row) for row in x[EDGES[0]]]) for f in functions]
    for i, (ours, theirs) in enumerate(zip(found, wanted, strict=True)):
        assert_close(ours, theirs, msg=lambda text, i=i: f"function {i}: {text}")
    seeds = [torch.randn_like(t) for t in wanted]
    assert_close(grad(found, inputs, seeds), grad(wanted, inputs, seeds))
    assert sum(kernel.cache_info.values()) > 0


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_activations():
    layers = [
        nn.ReLU(), nn.ReLU6(), nn.LeakyReLU(0.2), nn.ELU(), nn.ELU(0.5), nn.SELU(), nn.CELU(2.0), nn.GELU(),
        nn.GELU("tanh"), nn.SiLU(), nn.Mish(), nn.Softplus(), nn.Softplus(2, 3), nn.Sigmoid(), nn.LogSigmoid(),
        nn.Tanh(), nn.Hardtanh(), nn.Softsign(), nn.Hardsigmoid(), nn.Hardswish(), nn.Softmax(-1), nn.LogSoftmax(0),
        nn.Identity(), nn.Dropout().eval(), nn.PReLU().double(),
    ]  # fmt: skip
    x = 3 * torch.randn(5, 4, dtype=torch.float64)
    x[0] = torch.tensor([0, 1, -1, 6])  # Kinks.
    check(layers, x, list(layers[-1].parameters()))


def test_layers():
    network = nn.Sequential(
        nn.Linear(4, 6), nn.LayerNorm(6), nn.ReLU(inplace=True), nn.Sequential(nn.Linear(6, 3, bias=False)),
        nn.LayerNorm([2, 3]), nn.LayerNorm(3, elementwise_affine=False),
    ).double()  # fmt: skip
    for parameter in network.parameters():
        nn.init.normal_(parameter)
    check([network], torch.randn(5, 2, 4, dtype=torch.float64), list(network.parameters()))


def test_functions():
    w = nn.Parameter(torch.rand(4, dtype=torch.float64) + 1)
    functions = [
        lambda x: torch.cat([x, w, x * x], dim=-1), lambda x: torch.stack([x, w], 1).sum(0), lambda x: w * x + w / x,
        lambda x: (w - x) * (w + x), lambda x: w @ x + torch.dot(x, w), lambda x: torch.add(x, w, alpha=2),
        lambda x: torch.atan2(w, x),
        lambda x: torch.where(w > x, x, w), lambda x: torch.clamp(x, min=0) + torch.maximum(x, w), lambda x: w**x,
        lambda x: torch.exp(x) + torch.sin(x) + torch.rsqrt(torch.abs(x)) + torch.square(x),
        lambda x: torch.sum(x, dim=0, keepdim=True) + torch.mean(x) + torch.amax(x, 0),
        lambda x: functional.normalize(x, dim=0) + torch.softmax(x, 0),
    ]  # fmt: skip
    check(functions, torch.randn(5, 4, dtype=torch.float64), [w])


def test_embedding():
    table, kinds = nn.Embedding(3, 2), torch.tensor([0, 1, 2, 1, 1])
    found, wanted = Apply().messages(graph=GRAPH, src={"x": kinds}, function=table), table(kinds[EDGES[0]])
    assert_close((found, grad(found.sum(), table.weight)), (wanted, grad(wanted.sum(), table.weight)))


def test_dropout_differs_by_edge_follows_the_seed_and_repeats_in_the_gradient():
    x = torch.ones(5, 64, requires_grad=True)

    def run():
        return Apply().messages(graph=GRAPH, src={"x": x}, function=nn.Dropout(0.5))

    first, second = run(), run()
    torch.manual_seed(0)
    assert torch.equal(run(), first) and not torch.equal(first, second)
    assert set(first.flatten().tolist()) == {0, 2} and len(first.unique(dim=0)) == 8
    assert_close(grad(first.sum(), x)[0], torch.zeros(5, 64).index_add(0, EDGES[0], first.detach()))


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4)), "torch.nn.BatchNorm1d"),
        (nn.GRUCell(4, 4), "torch.nn.GRUCell"),
        (nn.Conv1d(1, 1, 1), "torch.nn.Conv1d"),
        (nn.Dropout1d(), "torch.nn.Dropout1d"),
        (torch.sort, "torch.sort"),
        (lambda x: torch.softmax(x, 0, torch.float64), "softmax with a dtype"),
        (lambda x: torch.exp(x, out=torch.ones(4)), "torch.exp with these arguments"),
    ],
)
def test_anything_else_is_refused_by_name(function, name):
    with pytest.raises(TypeError, match=f"^{name}.* does not work on a gf.Tensor"):
        Apply()(graph=GRAPH, src={"x": torch.ones(5, 4)}, function=function)


def test_a_wrong_width_is_no_refusal():
    with pytest.raises(ValueError, match="4"):
        Apply()(graph=GRAPH, src={"x": torch.ones(5, 4)}, function=nn.Linear(3, 3))


class Body:
    def __init__(self):
        self.reducer = gf.mean()
        self.lin = nn.Linear(3, 3)
        self.scale = nn.Parameter(torch.ones(3))

    def edge(self, src, dst, edge):
        return self.scale * self.lin(src.x)


class TorchFirst(Body, nn.Module, gf.MessagePassing):
    pass


class KernelFirst(Body, gf.MessagePassing, nn.Module):
    pass


class Plain(Body, gf.MessagePassing):
    pass


class Holder(nn.Module):
    def __init__(self, kernel):
        super().__init__()
        self.kernel = kernel

    def forward(self, x):
        return self.kernel(graph=GRAPH, src={"x": x})


@pytest.mark.parametrize("kind", [TorchFirst, KernelFirst, Plain])
def test_torch_sees_the_weights_of_a_kernel(kind):
    model, x = Holder(kind()), torch.randn(5, 3)
    assert list(model.state_dict()) == ["kernel.scale", "kernel.lin.weight", "kernel.lin.bias"]
    assert len(list(model.kernel.parameters())) == 3 and isinstance(model.kernel, kind)
    before = model(x)
    copies = [copy.deepcopy(model), pickle.loads(pickle.dumps(model))]
    before.square().sum().backward()
    torch.optim.SGD(model.parameters(), lr=0.01).step()
    assert model(x).square().sum() < before.square().sum()
    for other in copies:
        assert_close(other(x), before)
        other.load_state_dict(model.state_dict())
        assert_close(other(x), model(x))
    assert model.kernel.to(torch.float64) is model.kernel and model(x.double()).dtype == torch.float64


class Scaled(gf.Reducer):
    def __init__(self):
        self.factor = nn.Parameter(torch.tensor(3.0))

    def identity(self):
        return 0.0

    def combine(self, left, right):
        return left + right

    def finalize(self, total):
        return total * self.factor


@pytest.mark.parametrize("kind", [TorchFirst, KernelFirst, Plain])
def test_a_reducer_may_have_weights(kind):
    kernel, x = kind(), torch.randn(5, 3)
    kernel.reducer = Scaled()
    scaled = kernel(graph=GRAPH, src={"x": x})
    (slope,) = grad(scaled.sum(), dict(kernel.named_parameters())["reducer.factor"])
    kernel.reducer = gf.sum()
    plain = kernel(graph=GRAPH, src={"x": x})
    assert_close((scaled, slope), (3 * plain, plain.sum()))
    assert "reducer.factor" not in kernel.state_dict()


def test_hooks_run_once_around_forward():
    class Layer(TorchFirst):
        def forward(self, x):
            return self(graph=GRAPH, src={"x": x}) + 1

    layer, seen = Layer(), []
    layer.register_forward_hook(lambda module, args, out: seen.append(out))
    out = layer(torch.ones(5, 3))
    assert len(seen) == 1 and seen[0] is out and out[4].tolist() == [1, 1, 1]


@pytest.mark.filterwarnings("error:Dynamo does not know")
def test_a_compiled_model_may_hold_a_kernel():
    model, x = Holder(TorchFirst()), torch.randn(5, 3, requires_grad=True)
    ours, theirs = torch.compile(lambda x: model(x.sin()).cos(), backend="aot_eager")(x), model(x.sin()).cos()
    assert_close((ours, grad(ours.sum(), x)), (theirs, grad(theirs.sum(), x)))
