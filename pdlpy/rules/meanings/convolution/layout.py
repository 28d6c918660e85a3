"""A convolution's layout, as in "nc(h+r)(w+s),fcrs->nfhw"."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain

from pdlpy.ir.affine import Binary, Expression, Input, Operator
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.records import frozen
from pdlpy.rules.meanings.found import Sliding
from pdlpy.rules.meanings.nest import MOST_LOOPS, Axis, Nest, Window, count_off, loops_in
from pdlpy.rules.meanings.structured import items_of_maps

# By whether the input, the filter and the result have the loop, outside any window.
_ROLE_OF = {"101": "batch", "011": "output_channel", "110": "input_channel", "111": "depth"}

# The named linalg ops whose loops are not in the usual order. Parsing any layout needs these, so
# they are spelt out here, where that does not load linalg's definitions. A test compares the two.
OTHERWISE_ORDERED = {
    "depthwise_conv_1d_ncw_cw": "nc(w+s),cs->ncw loops nwcs",
    "depthwise_conv_2d_nchw_chw": "nc(h+r)(w+s),crs->nchw loops nhwcrs",
    "depthwise_conv_3d_ncdhw_cdhw": "nc(d+q)(h+r)(w+s),cqrs->ncdhw loops ndhwqrsc",
    "depthwise_conv_3d_ndhwc_dhwc": "n(d+q)(h+r)(w+s)c,qrsc->ndhwc loops ndhwqrsc",
    "depthwise_conv_3d_ndhwc_dhwcm": "n(d+q)(h+r)(w+s)c,qrscm->ndhwcm loops ndhwmqrsc",
}


class ConvolutionLayout(Nest):
    """It stands for its own order of loops, and for that of the named linalg op that has it."""

    ROLES = ("batch", "image", "output_channel", "filter", "input_channel", "depth")
    PARTS = ("input", "filter", "result")
    EXAMPLE = "n(h+r)(w+s)c,rscf->nhwf"
    HAS_WINDOWS = True

    @cached_property
    def windows(self) -> list[Window]:
        """In the order of their image loops, which is that of strides and dilations."""
        found = (axis for axis in self.maps[0] if isinstance(axis, Window))
        return sorted(found, key=lambda window: (window.image is None, next(loops_in([window]))))

    def role(self, loop: int) -> str | None:
        """As MLIR's inferConvolutionDims sees it."""
        standing = self.standing_in(loop)
        if any(loop == window.image for window in self.windows):
            return "image" if standing == "001" else None
        if any(loop == window.filter for window in self.windows):
            return "filter" if standing == "010" else None
        return _ROLE_OF.get(standing)

    def loops_of(self, role: str) -> list[int]:
        """Filter loops come in their windows' order. An image loop that has one is "sliding"."""
        if role == "filter":
            return [window.filter for window in self.windows if window.filter is not None]
        if role == "sliding":
            return [
                window.image
                for window in self.windows
                if window.image is not None and None not in window
            ]
        return super().loops_of(role)

    @property
    def problem(self) -> str | None:
        if not self.windows or any(isinstance(axis, Window) for axis in chain(*self.maps[1:])):
            return "a convolution has windows such as (h+r), in its first operand only"
        if not all(map(self.role, self.loops)):
            return (
                "in a window (h+r), the result alone has h and the filter alone has r;"
                " each other letter stands in two operands or in all three"
            )
        return None if len(self.maps[2]) < len(self.loops) else "a layout needs a reduced letter"

    @property
    def usual_order(self) -> list[int]:
        """The result's loops, then the reduced ones in the filter's order."""
        return list(dict.fromkeys(loops_in(chain(*self.maps[::-1]))))

    @property
    def may_regroup(self) -> bool:
        return bool(self.loops_of("depth"))

    @property
    def counts_as(self) -> str | None:
        """What is left of a 1x1 convolution with strides is a matmul of some of its input."""
        return None if self.loops_of("sliding") else "contraction"

    @property
    def kind(self) -> str:
        grouping = "grouped" if self.loops_of("input_channel") else "depthwise"
        lost = " that has lost a loop of a window" * any(None in window for window in self.windows)
        grouping = grouping if self.may_regroup else "ungrouped"
        return f"a {len(self.windows)}-D {grouping} convolution{lost}"

    def unlike(self, wanted: ConvolutionLayout) -> str | None:
        if self.kind == wanted.kind:
            return None
        return f"write a rule for {self.kind}; this one is for {wanted.kind}"

    @property
    def own_letters(self) -> Mapping[int, str]:
        is_depthwise = self.may_regroup and not self.loops_of("input_channel")
        wanted = {
            "batch": "n",
            "input_channel": "c",
            "depth": "c" if is_depthwise else "g",
            "output_channel": "m" if is_depthwise else "f",
        }
        chosen = {loop: wanted[role] for role in wanted for loop in self.loops_of(role)[-1:]}
        for window, letters in zip(self.windows[::-1], ("ws", "hr", "dq")):
            chosen |= {loop: letter for loop, letter in zip(window, letters) if loop is not None}
        return chosen

    @classmethod
    def with_counts(cls, counts: Mapping[str, int]) -> Iterator[ConvolutionLayout]:
        windows = counts.get("image", counts.get("filter", 2))
        depth = counts.get("depth", int(counts.get("input_channel") == 0))
        channels = (counts.get(f"{side}_channel", int(not depth)) for side in ("output", "input"))
        n, h, r, g, f, c = count_off((counts.get("batch", 1), windows, windows, depth, *channels))
        if windows:
            image: list[Axis] = [*n, *map(Window, h, r), *g, *c]
            yield cls.in_usual_order(image, r + g + c + f, n + h + g + f)

    @classmethod
    def parse(cls, text: str) -> ConvolutionLayout:
        return cls.parse_exactly(text).shared

    @classmethod
    def parse_exactly(cls, text: str) -> ConvolutionLayout:
        return super().parse(text)

    @cached_property
    def shared(self) -> ConvolutionLayout:
        """The layout that stands for this one."""
        return self.renumbered(self.usual_order) if self in _NAMED_ORDERS else self

    @property
    def orders(self) -> list[ConvolutionLayout]:
        """The layouts, each with its true order of loops, that stand for the same as this one."""
        return [self.shared, *(named for named in _NAMED_ORDERS if named.shared == self.shared)]

    @cached_property
    def order(self) -> str:
        """Its loops, in the letters of the layout that stands for it."""
        shared = self.shared
        moved = dict(zip(loops_in(chain(*self.maps)), loops_in(chain(*shared.maps))))
        return "".join(shared.letters[moved[loop]] for loop in self.loops)

    def maps_with(self, strides: Sequence[int], dilations: Sequence[int]) -> str:
        """Its affine maps, spelt as those of linalg's named ops are."""
        factors = dict(zip(self.windows, zip(strides, dilations)))

        def spelt(axis: Axis) -> str:
            if not isinstance(axis, Window):
                return f"d{axis}"
            parts = zip(axis, factors[axis])
            return " + ".join(f"d{loop} * {by}" for loop, by in parts if loop is not None)

        maps = ", ".join(self.affine_map(map(spelt, axes)) for axes in self.maps)
        return f"[{maps}]".replace(" * 1 ", " ").replace(" * 1,", ",").replace(" * 1)", ")")


_NAMED_ORDERS = set(map(ConvolutionLayout.parse_exactly, OTHERWISE_ORDERED.values()))


@frozen
class Indexing:
    """All that the maps of a linalg convolution say."""

    layout: ConvolutionLayout  # with its loops in their true order
    sliding: Sliding


@lru_cache(maxsize=1024)
def indexing_of_maps(maps: Attribute) -> Indexing | None:
    parsed = [
        affine_map
        for affine_map in map(affine_map_of, items_of_maps(maps))
        if affine_map and not affine_map.symbols
    ]
    if len(parsed) != 3 or len(items_of_maps(maps)) != 3 or parsed[0].dimensions > MOST_LOOPS:
        return None
    of_filter, of_result = parsed[1].picked_dimensions, parsed[2].picked_dimensions
    if of_filter is None or of_result is None:
        return None
    of_input: list[Axis] = []
    factors: dict[int | None, int] = {None: 1}
    for expression in parsed[0].results:
        summands = _summands(expression)
        by_kind = {loop in of_result: loop for loop, _ in summands}
        if not summands or len(by_kind) < len(summands):
            return None
        factors.update(summands)
        window = Window(image=by_kind.get(True), filter=by_kind.get(False))
        of_input.append(expression.position if isinstance(expression, Input) else window)
    layout = ConvolutionLayout((tuple(of_input), of_filter, of_result))
    used = [list(loops_in(axes)) for axes in layout.maps]
    if any(len(set(loops)) < len(loops) for loops in used):
        return None
    if {affine_map.dimensions for affine_map in parsed} != {len(layout.loops)} or layout.problem:
        return None
    strides, dilations = (tuple(map(factors.__getitem__, loops)) for loops in zip(*layout.windows))
    return Indexing(layout, Sliding(strides, dilations, (0, 0) * len(strides)))


def _summands(expression: Expression) -> list[tuple[int, int]]:
    """Each loop of `d0 * 2 + d1` with its factor. None at all for any other kind of expression."""
    match expression:
        case Input(False, loop):
            return [(loop, 1)]
        case Binary(Operator.MULTIPLY, Input(False, loop), int(factor)) if factor > 0:
            return [(loop, factor)]
        case Binary(Operator.ADD, left, right):
            first, second = _summands(left), _summands(right)
            return first + second if len(first) == len(second) == 1 else []
    return []
