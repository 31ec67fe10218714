"""A replay does what running the function again would, without running it."""

import sys

from expect import COMPILED, equal, kernel, near, parameter, raises

import graphfold as gf

grad = gf.autograd.grad
runs = []


def ran():
    count = len(runs)
    runs.clear()
    return count


w = parameter([1.0, 2.0])


@gf.jit
def affine(x, others, gain=1.0):
    runs.append(1)
    return {"y": (x * w.detach() + others[0]) * gain, "same": (x, "text", None)}


a, b = gf.tensor([1.0, 1.0]), gf.tensor([3.0, 5.0])
near(affine(a, [a])["y"], [2, 3])
near(affine(a, [b])["y"], [4, 7])
gf.optim.SGD([w], 1).step([a])
result = affine(b, [a])
near([result["y"].tolist(), result["same"][0].tolist()], [[1, 6], [3, 5]])
equal((result["same"][1:], ran()), (("text", None), 1))
near(affine(b, [a], gain=2.0)["y"], [2, 12])
near(affine(gf.ones([3, 2]), [a])["y"], [[1, 2]] * 3)
equal(ran(), 2)

cube = gf.jit(lambda x: runs.append(1) or (x * w) ** 3)
for value in (1.0, 2.0):
    x = parameter([value, value])
    near([g.tolist() for g in grad(cube(x * 1).sum(), [x, w])], [[0, 3 * value**2], [0, 3 * value**3]])
equal(ran(), 1)


@gf.jit
def forces(x):
    runs.append(1)
    x = gf.tensor(x, requires_grad=True)
    return -grad(cube(x).sum(), x)


near([forces(a).tolist(), forces(b).tolist()], [[0, -3], [0, -75]])
equal(ran(), 2)

# The gradient for an argument counts its uses under other names too.
twice, both = gf.jit(lambda x, y: grad((x * y).sum(), x)), gf.jit(lambda x: grad((x * w).sum(), x))
other = parameter([3.0, 4.0])
for _ in range(3):
    near([twice(other, y).tolist() for y in (w, other)], [[0, 1], [6, 8]])
    near([both(x).tolist() for x in (other, w)], [[0, 1], [0, 2]])

ring = gf.Graph.from_coo([0, 1, 2, 3], [1, 2, 3, 0])


def train(wrap, passes_parameters):
    gf.seed(3)
    layer = gf.nn.Linear(2, 2)
    spread = kernel(lambda src, dst, edge: gf.nn.dropout(layer(src.x)), reducer=gf.mean())
    optimizer = gf.optim.Adam(layer.parameters(), lr=0.1)

    @wrap
    def step(graph, x, parameters):
        runs.append(1)
        loss = gf.nn.mse(spread(graph=graph, src={"x": x + gf.randn(x.shape)}), x)
        optimizer.step(grad(loss, parameters or layer.parameters()))
        return loss.realize(), (parameters or layer.parameters())[0] * 2

    history = []
    for i in range(6):
        optimizer.lr = 0.1 / (i + 1)
        loss, doubled = step(ring, gf.randn([4, 2], seed=i), layer.parameters() if passes_parameters else None)
        history.append([loss.item(), doubled.tolist()])
    assert loss.execution["backend"] == COMPILED and loss.execution["cache_hit"], loss.execution
    return history


plain = train(lambda function: function, False)
equal(ran(), 6)
near(train(gf.jit, False), plain, 1e-5)
equal(ran(), 1)
near(train(gf.jit, True), plain, 1e-5)
equal(ran(), 2)

passing = gf.jit(lambda graph, x: kernel(lambda src, dst, edge: src.x)(graph=graph, src={"x": x}))
shifted = [passing(g, gf.arange(4)).tolist() for g in (ring, ring.transpose(), ring)]
near(shifted, [[3, 0, 1, 2], [1, 2, 3, 0], [3, 0, 1, 2]])
pick = gf.jit(lambda index: b[index])
near([pick(gf.tensor([i])).item() for i in (0, 1)], [3, 5])
raises(IndexError, "has 2 at position 0", lambda: pick(gf.tensor([2])).item())


class Batch(list):
    def first(self, x):
        return x * 2


# A set and a subclass of list count by what they hold now, and a bound method is the same at each mention.
batch, chosen = Batch([a]), {0}
mixed = gf.jit(lambda batch, chosen, f: runs.append(1) or f(batch[0]) * len(chosen))
near(mixed(batch, chosen, batch.first), [2, 2])
batch[0] = b
near(mixed(batch, chosen, batch.first), [6, 10])
equal(ran(), 1)
chosen.add(1)
near(mixed(batch, chosen, batch.first), [12, 20])
equal(ran(), 1)

# Reading what cannot change is harmless.
steady = gf.jit(lambda x: runs.append(1) or x[b > 4] * b.sum().item())
near([steady(x).item() for x in (a, b)], [8, 40])
equal(ran(), 1)


class Log:
    text = ""

    def write(self, text):
        self.text += text


# Reading what can change keeps the function from being replayed, and says so.
stderr, sys.stderr = sys.stderr, Log()
by_argument, by_parameter = gf.jit(lambda x: x * x.sum().item()), gf.jit(lambda: gf.tensor(w.tolist()))
near([by_argument(x).tolist() for x in (a, b, a)], [[2, 2], [24, 40], [2, 2]])
near(by_parameter(), [0, 1])
gf.optim.SGD([w], 1).step([a])
near(by_parameter(), [-1, 0])
by_draw = gf.jit(lambda: gf.rand([]).item())
assert by_draw() != by_draw()
log, sys.stderr = sys.stderr, stderr
equal(log.text.count("at every call, since it reads a value"), 3)

optimizer = gf.optim.SGD([w], 1)


@gf.jit
def failing(x):
    optimizer.step([x])
    raise KeyError("late")


raises(KeyError, "late", lambda: failing(a))
near(w, [-1, 0])


class Lazy(gf.nn.Module):
    weight = None

    @gf.jit
    def forward(self, x):
        if self.weight is None:
            self.weight = gf.randn([2], requires_grad=True)
        return self.weight * x


lazy = Lazy()
equal([lazy(a).tolist() for _ in range(3)], [lazy.weight.tolist()] * 3)

# Inside an edge function, a jitted one is part of it, and its draws are the edge's own.
gated = gf.jit(lambda x: x * w[0])
noise = gf.jit(lambda: gf.rand([]))
for _ in range(2):
    near(kernel(lambda src, dst, edge: gated(src.x))(graph=ring, src={"x": gf.ones([4])}), [-1] * 4)
    equal(len(set(kernel(lambda src, dst, edge: noise())(graph=ring).tolist())), 4)

# A replayed step on complex and 16-bit parameters.
z, half = parameter([2j, 4]), parameter([8.0], gf.float16)
descent = gf.optim.SGD([z, half], 0.25)
shrink = gf.jit(lambda: descent.step(grad(z.norm() ** 2 + (half * half).sum().astype(gf.float32), [z, half])))
for _ in range(3):
    shrink()
near([z.tolist(), half.tolist()], [[0.25j, 0.5], [1]])

# A gradient flows through work done before the call, for as long as that saw the parameter's present value.
base, counted = parameter([1.0, 2.0]), []
squared = base * base


@gf.jit
def slope(scale):
    counted.append(1)
    return grad((scale * squared + base).sum(), base)


near([slope(gf.tensor(s)).tolist() for s in (1.0, 2.0, 3.0)], [[3, 5], [5, 9], [7, 13]])
equal(len(counted), 1)
gf.optim.SGD([base], 1.0).step([gf.ones([2])])
near(slope(gf.tensor(3.0)), [1, 1])
