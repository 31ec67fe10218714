"""Worked cases on generated graphs. The first three are figures published by Tiga (Mingyuan Chi, Apache-2.0)."""

import graphfold as gf
from expect import compiled, equal, kernel, near, parameter

grad = gf.autograd.grad
count = kernel(lambda src, dst, edge: gf.ones_like(edge.distance))
copy = kernel(lambda src, dst, edge: src.x)

points, x = parameter([[0, 0], [0.3, 0], [0.8, 0]]), parameter([2.0, 3, 5])
out = kernel(lambda src, dst, edge: edge.distance * src.x)(graph=gf.Graph.radius(points, 0.6), src={"x": x})
by_points, by_x = grad(out, [points, x], gf.tensor([1.0, 2, 3]))
compiled(out, [0.9, 3.1, 1.5])
compiled(by_points, [[-7, 0], [-12, 0], [19, 0]])
compiled(by_x, [0.6, 1.8, 1])

out = kernel(lambda src, dst, edge: edge.displacement)(graph=gf.Graph.radius([[0, 0], [0.5, 0], [2, 0]], 0.75))
compiled(out, [[0.5, 0], [-0.5, 0], [0, 0]])

mean = kernel(lambda src, dst, edge: src.x, reducer=gf.mean())
out = mean(graph=gf.Graph.stencil([5, 5], periodic=True), src={"x": gf.arange(25, gf.float32)}).reshape(5, 5)
compiled(gf.stack([out[2, 2], out[0, 0]]), [12, 6])

# Periodic offsets on a line.
x = gf.arange(8, gf.float32, requires_grad=True)
out = copy(graph=gf.Graph.stencil([8], [-1, 0, 1], periodic=True), src={"x": x})
compiled(out, [8, 3, 6, 9, 12, 15, 18, 13])
compiled(grad(out.sum(), x), [3] * 8)

# Distance 0. Only the third point bends the loss: by (1 - u u') / 5, with u = (0.6, 0.8).
points = parameter([[0.0, 0], [0, 0], [3, 4]])
distance = kernel(lambda src, dst, edge: edge.distance)
for graph in [gf.Graph.radius(points, 6), gf.Graph.knn(points, 2)]:
    slope = grad(distance(graph=graph)[0], points)
    compiled(slope, [[-0.6, -0.8], [0, 0], [0.6, 0.8]])
    compiled(grad(slope[0, 0], points), [[0.128, -0.096], [0, 0], [-0.128, 0.096]])
    compiled(grad(slope[1].sum(), points), [[0, 0]] * 3)

# Training on forces. The pair is two edges, so each has half of its energy.
x, k = parameter([[0.0], [2.0]]), parameter(3.0)
spring = kernel(lambda src, dst, edge: k * (edge.distance - 1) ** 2 / 4)
for graph in [gf.Graph.radius(x, 2.5), gf.Graph.radius(x, 2.5, periodic=[10]), gf.Graph.knn(x, 1)]:
    loss = (grad(spring(graph=graph).sum(), x) ** 2).sum()
    by_k, by_x = grad(loss, [k, x])
    compiled(loss, 18)
    compiled(by_k, 12)
    compiled(by_x, [[-36], [36]])

# No cap on neighbours, the boundary, and a point's own images: fused, counted and listed.
for graph, edges in [
    (gf.Graph.radius(gf.arange(40).reshape(40, 1), 100), 1560),
    (gf.Graph.radius([[0, 0], [3, 4]], 5), 2),
    (gf.Graph.radius(gf.tensor([[0, 0], [3, 4]], gf.float64), 5), 2),
    (gf.Graph.radius([[0, 0], [3, 4]], 5, periodic=[64, 64]), 2),
    (gf.Graph.radius([[0, 0], [3, 4]], 5, select=lambda src, dst, edge: True), 2),
    (gf.Graph.radius([[0, 0], [3, 4]], 5, metric=lambda src, dst, edge: edge.distance), 2),
    (gf.Graph.radius([[0.5, 0.5, 0.5]], 1.1, periodic=[1, 1, 1]), 6),
    (gf.Graph.radius([[0.5, 0.5, 0.5]], 1.5, periodic=[1, 1, 1]), 18),
]:
    compiled(count(graph=graph).sum(), edges)
    compiled(count(graph=graph.transpose()).sum(), edges)
    near([graph.num_edges, graph.in_degree().sum().item(), graph.out_degree().sum().item()], [edges] * 3, 0)
    equal(len(graph.edges()[0]), edges)

duplicates = gf.Graph.knn([[5], [5], [5], [9]], 1)
equal([end.tolist() for end in duplicates.edges()], [[1, 0, 0, 0], [0, 1, 2, 3]])
compiled(copy(graph=duplicates, src={"x": gf.tensor([10.0, 11, 12, 13])}), [11, 10, 10, 10])
