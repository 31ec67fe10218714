"""Solves A x = b for a matrix in a Matrix Market file, and says how the solve ended.

    gf run examples/solve_matrix.py FILE [--solver cg|bicgstab] [--jacobi] [--tolerance N] [--steps N]
                                         [--rhs B.npy] [--output X.npy]

Without --rhs, b is A times a vector of ones, so that the true x is known. The solver cg needs a symmetric
positive definite matrix. --jacobi preconditions with the diagonal. The exit status is 1 if the solve fails.
"""

import sys

from options import parse_with_file

import graphfold as gf


class Product(gf.MessagePassing):
    def edge(self, src: gf.Fields, dst: gf.Fields, edge: gf.Fields) -> gf.Tensor:
        return edge.w * src.x


def diagonal_of(matrix: gf.io.Matrix) -> gf.Tensor:
    column, row = matrix.graph.edges()
    diagonal = gf.where(column == row, matrix.weight, 0).segment_sum(row, matrix.graph.num_dst).realize()
    if (diagonal == 0).any():
        raise ValueError(f"--jacobi divides by the diagonal, which is 0 in row {(diagonal == 0).argmax().item() + 1}")
    return diagonal


def main(
    path: str, solver: str, jacobi: bool, tolerance: float, steps: int, rhs: str | None, output: str | None
) -> None:
    matrix, product = gf.io.read_matrix(path, dtype=gf.float64), Product()
    n, dtype = matrix.graph.num_dst, matrix.weight.dtype
    if matrix.graph.num_src != n or n == 0:
        raise ValueError(f"{path}: the matrix must be square and not empty, but is {n} by {matrix.graph.num_src}")

    def operator(x: gf.Tensor) -> gf.Tensor:
        return product(graph=matrix.graph, src={"x": x}, edge={"w": matrix.weight})

    b = operator(gf.ones([n], dtype=dtype)) if rhs is None else gf.load(rhs).astype(dtype)
    if b.shape not in ((n,), (n, 1)):
        raise ValueError(f"{rhs}: b must have one number for each of the {n} rows, not the shape {b.shape}")
    diagonal = diagonal_of(matrix) if jacobi else None
    result = (gf.solve.cg if solver == "cg" else gf.solve.bicgstab)(
        operator,
        b.reshape(n),
        tolerance=tolerance,
        max_iterations=steps or None,
        preconditioner=None if diagonal is None else lambda r: r / diagonal,
    )
    x = result.x.realize()
    print(f"{n} rows, {matrix.graph.num_edges} entries")
    print(f"status: {result.status}")
    print(f"steps: {result.iterations} on {x.execution['backend']}")
    print(f"relative residual: {result.residual:.2e}")
    if not result.converged:
        sys.exit(1)
    if rhs is None:
        print(f"largest error in x: {(x - 1).abs().max().item():.2e}")
    if output is not None:
        gf.save(x, output)


if __name__ == "__main__":
    path, options = parse_with_file(
        "FILE", solver=("cg", "bicgstab"), jacobi=False, tolerance=1e-8, steps=0, rhs=None, output=None
    )
    try:
        main(path, **options)
    except (OSError, ValueError) as error:
        sys.exit(str(error))
