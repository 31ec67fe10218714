"""Runs several kinds of program, so that `gf run --dump` writes each."""

import graphfold as gf


class Weighted(gf.MessagePassing):
    def edge(self, src, dst, edge):
        return edge.w * src.x


class Attention(gf.MessagePassing):
    reducer = gf.mean()

    def edge(self, src, dst, edge, scale):
        return (src.x * dst.x * scale).sum().sigmoid() * src.x

    def node(self, dst, aggregate):
        return dst.x + aggregate, aggregate.sum()


class Largest(gf.MessagePassing):
    reducer = gf.max(empty=-1)

    def edge(self, src, dst, edge):
        return gf.where(edge.w > 0, src.u, 0.0)


square = gf.Graph.from_csr([0, 2, 2, 5], [1, 2, 0, 0, 2])
unsorted = gf.Graph.from_coo([3, 0, 1, 2, 0], [1, 0, 1, 0, 1])
x, w = gf.ones([3, 17]), gf.ones([5])

Weighted()(graph=square, ndata={"x": x}, edge={"w": w}).tolist()
Attention()(graph=square, ndata={"x": x}, scale=0.5)[0].tolist()
Largest()(graph=unsorted, src={"u": gf.ones([4])}, edge={"w": w}).tolist()
(x.exp() / x.sum()).tolist()


class Spring(gf.MessagePassing):
    def edge(self, src, dst, edge):
        return edge.distance * src.u


class Tapped(gf.MessagePassing):
    def edge(self, src, dst, edge):
        return edge.tap * src.u


class Product(gf.MessagePassing):
    reducer = gf.prod()

    def edge(self, src, dst, edge):
        return src.u


u = gf.tensor([1.0, 2.0, 3.0], requires_grad=True)
points = gf.tensor([[0.0, 0.0], [0.5, 0.0], [0.0, 0.75]])
for kernel, graph in [
    (Product(), square),
    (Spring(), gf.Graph.radius(points, 0.6)),
    (Spring(), gf.Graph.radius(points, 0.6, periodic=[1.0, 1.0])),
    (Spring(), gf.Graph.knn(points, 2)),
    (Tapped(), gf.Graph.stencil([3])),
    (Product(), gf.Graph.triangular(3)),
]:
    gf.autograd.grad(kernel(graph=graph, ndata={"u": u}), u, grad_output=gf.ones([3])).tolist()
