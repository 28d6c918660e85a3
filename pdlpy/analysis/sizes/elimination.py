"""Bounds that follow only from several ties at once, such as `max(x, 10 - x) >= 5`.

`linear` follows one tie at a time, which is cheap enough for every op. This is full
Fourier-Motzkin elimination, for the few sizes that a pattern asks about.
"""

from math import gcd

from pdlpy.analysis.sizes import intervals
from pdlpy.analysis.sizes.intervals import Number, Size
from pdlpy.analysis.sizes.linear import Atom, Sum

_MOST_TIED = 12
_MOST_PAIRS = 2000

# Each entry says that the unknowns times these factors, plus the number, come to at least zero.
_System = dict[tuple[int, ...], int]


def sharpest_bounds(value: Sum) -> Number:
    atoms = sorted((atom for atom, _ in value.terms), key=lambda atom: -atom.age)
    tied: list[Atom] = []
    for atom in atoms:
        if atom.ties and len(tied) < _MOST_TIED:
            tied.append(atom)
            older = {other for _, rest in atom.ties for other, _ in rest.terms}.difference(atoms)
            atoms += sorted(older, key=lambda other: -other.age)
    if not tied:
        return value.bounds
    atoms.sort(key=lambda atom: atom.age)
    system: _System = {}

    def require(own: int, terms: dict[Atom, int], offset: int) -> None:
        _insert(system, (own, *(terms.get(atom, 0) for atom in atoms)), offset)

    require(-1, dict(value.terms), value.constant)
    require(1, {atom: -n for atom, n in value.terms}, -value.constant)
    for atom in atoms:
        require(0, {atom: 1}, -atom.bounds.low)
        require(0, {atom: -1}, atom.bounds.high)
    for atom in tied:
        for n, rest in atom.ties:
            require(0, {**dict(rest.terms), atom: n}, rest.constant)
    for _ in atoms:
        system = _without_last(system)
    return intervals.meet(
        value.bounds, Size(-system.get((1,), -value.low), system.get((-1,), value.high))
    )


def _insert(system: _System, factors: tuple[int, ...], offset: int) -> None:
    if common := gcd(*factors):
        factors, offset = tuple(n // common for n in factors), offset // common
        system[factors] = min(offset, system.get(factors, offset))


def _without_last(system: _System) -> _System:
    rest = {factors[:-1]: offset for factors, offset in system.items() if factors[-1] == 0}
    floors = [row for row in system.items() if row[0][-1] > 0]
    ceilings = [row for row in system.items() if row[0][-1] < 0]
    if len(floors) * len(ceilings) > _MOST_PAIRS:
        return rest  # to drop facts only weakens the bounds
    for floor, floor_offset in floors:
        for ceiling, ceiling_offset in ceilings:
            up, down = floor[-1], -ceiling[-1]
            factors = tuple(a * down + b * up for a, b in zip(floor[:-1], ceiling))
            _insert(rest, factors, floor_offset * down + ceiling_offset * up)
    return rest
