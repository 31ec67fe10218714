"""Melts a Lennard-Jones crystal in a periodic box, with forces from autograd, and reports the energy drift.

    gf run examples/lennard_jones.py [--cells N] [--steps N]

The units are reduced. Each step makes a new radius graph, which is an index of the atoms and no list of pairs.
"""

from options import parse

import graphfold as gf

DENSITY, TEMPERATURE = 0.8442, 1.44
CUTOFF, TIME_STEP = 2.5, 0.004


def potential(r: gf.Tensor) -> gf.Tensor:
    """4 (r^-12 - r^-6), less its tangent at the cutoff, so that energy and force both vanish there."""
    value, slope = 4 * (CUTOFF**-12 - CUTOFF**-6), 24 * CUTOFF**-7 - 48 * CUTOFF**-13
    attraction = r**-6
    return 4 * attraction * (attraction - 1) - value - slope * (r - CUTOFF)


class LennardJones(gf.MessagePassing):
    def edge(self, src: gf.Fields, dst: gf.Fields, edge: gf.Fields) -> gf.Tensor:
        return potential(edge.distance) / 2  # A pair is two edges.

    def energy_and_forces(self, positions: gf.Tensor, box: gf.Tensor) -> tuple[gf.Tensor, gf.Tensor]:
        positions = gf.tensor(positions, requires_grad=True)
        energy = self(graph=gf.Graph.radius(positions, CUTOFF, periodic=box)).sum()
        return energy.detach(), -gf.autograd.grad(energy, positions).detach()


def crystal(cells: int) -> tuple[gf.Tensor, gf.Tensor]:
    """The positions and the box of a face-centred cubic crystal, with so many cells along each axis."""
    side, n = (4 / DENSITY) ** (1 / 3), gf.arange(cells**3)
    corners = gf.stack([n // cells**2, n // cells % cells, n % cells], 1)
    basis = gf.tensor([[0, 0, 0], [0, 0.5, 0.5], [0.5, 0, 0.5], [0.5, 0.5, 0]])
    return side * (corners[:, None] + basis).reshape(-1, 3), gf.full([3], side * cells)


def main(cells: int, steps: int) -> None:
    positions, box = crystal(cells)
    atoms, model = len(positions), LennardJones()
    velocities = gf.randn([atoms, 3], seed=1) * TEMPERATURE**0.5
    velocities = velocities - velocities.mean(0)
    energy, forces = model.energy_and_forces(positions, box)
    totals, compiles = [], 0
    for step in range(steps + 1):
        kinetic = (velocities * velocities).sum() / 2
        total = (energy + kinetic) / atoms
        gf.realize(total, kinetic, velocities, forces)
        totals.append(total.item())
        compiles += step > 1 and not total.execution["cache_hit"]
        if step % max(steps // 5, 1) == 0:
            print(f"step {step:5}: temperature {2 * kinetic.item() / (3 * atoms):.3f}, energy per atom {total:.5f}")
        # Velocity Verlet.
        velocities = velocities + TIME_STEP / 2 * forces
        positions = positions + TIME_STEP * velocities
        gf.realize(positions, velocities)
        energy, forces = model.energy_and_forces(positions, box)
        velocities = velocities + TIME_STEP / 2 * forces
    drift = max(abs(each - totals[0]) for each in totals) / abs(totals[0])
    print(f"{atoms} atoms; steps that compiled after the first: {compiles}")
    print(f"largest relative energy drift: {drift:.2e} on {total.execution['backend']}")


if __name__ == "__main__":
    main(**parse(cells=5, steps=1000)[1])
