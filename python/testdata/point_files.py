"""Reading points, from files written in the folder given as the argument."""

import sys

import graphfold as gf
from expect import compiled, equal, kernel, raises

length = kernel(lambda src, dst, edge: edge.distance)


def written(name: str, text: str) -> str:
    path = f"{sys.argv[1]}/{name}"
    with open(path, "w") as file:
        file.write(text)
    return path


def lengths(points: gf.io.Points) -> gf.Tensor:
    return length(graph=gf.Graph.radius(points.positions, 2.5, periodic=points.cell, pbc=points.pbc))


ATOMS, LATTICE = "O 0 0 0\nH 1 0 0\n", 'Lattice="3 0 0 0 2 0 0 0 9"'
for comment, pbc, total in [
    ("water", None, 1),
    (LATTICE, [True] * 3, 1 + 2 + 2 * 2 + 2 * 5**0.5),
    (LATTICE + ' pbc="T F F"', [True, False, False], 3),
    ('Lattice="3 0 0 0 0 0 0 0 0" pbc="T F F"', [True, False, False], 3),
    (LATTICE + ' pbc="F F F"', [False] * 3, 1),
]:
    atoms = gf.io.read_points(written("atoms.xyz", f"2\n{comment}\n{ATOMS}"))
    equal((atoms.species, atoms.pbc, atoms.cell is None, atoms.faces), (["O", "H"], pbc, pbc is None, None))
    compiled(lengths(atoms), [total, total])
equal((atoms.cell.tolist(), atoms.cell.dtype), ([[3.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 9.0]], gf.float32))
assert atoms.positions is atoms.positions and atoms.species is atoms.species
compiled(lengths(gf.io.read_points(written("molecule.xyz", f'2\npbc="F F F"\n{ATOMS}'))), [1, 1])

frames = written("frames.xyz", "".join(f"1\n\nAr {x} 0 0\n" for x in (0.1, 0.2, 0.3)))
equal([gf.io.read_points(frames, frame, gf.float64).positions[0, 0].item() for frame in (0, 1, -1)], [0.1, 0.2, 0.3])
raises(ValueError, "frame", lambda: gf.io.read_points(frames))
raises(ValueError, "frame", lambda: gf.io.read_points(frames, frame=3))

PLY = """ply
format ascii 1.0
element vertex 3
property float x
property float y
property float z
element face 1
property list uchar int vertex_indices
end_header
0 0 0
2 0 0
0 2 0
3 0 1 2
"""
for path in [written("mesh.obj", "v 0 0 0\nv 2 0 0\nv 0 2 0\nf 1 2 3\n"), written("mesh.ply", PLY)]:
    mesh = gf.io.read_points(path)
    equal((mesh.faces.tolist(), mesh.cell, mesh.pbc, mesh.species), ([[0, 1, 2]], None, None, None))
    compiled(lengths(mesh), [4, 2, 2])
