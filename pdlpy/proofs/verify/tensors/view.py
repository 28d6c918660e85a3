"""What a meaning sees of an op: its operands, the numbers in its attributes, and its result's type.

A meaning asks for each part with all it knows of it, as in `op.operand(1, rank, dtype)`. A view
of a given op checks that, and `sketch.py` makes up a part that fits. So the meanings also generate
the ops that a rule is tried on.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, combinations
from typing import Protocol

from attrs import define

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.registry import SHIPPED
from pdlpy.ir.attributes import Attribute, integers_of, items_of, number_of
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import Type
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.semantics.table import semantics_of
from pdlpy.proofs.verify.tensors.integers import Num, Truth, eq, every, inside, le, neg, same
from pdlpy.proofs.verify.tensors.tensor import (
    SHAPE,
    At,
    Body,
    Element,
    Elements,
    Function,
    Tensor,
    code_of,
)
from pdlpy.records import frozen


class World(Protocol):
    """Where ops are run, or reasoned about."""

    @property
    def elements(self) -> Elements: ...

    def require(self, truth: Truth) -> None:
        """An op is valid only if this holds. Raises DeadEndError if it cannot."""

    def integer(self, number: int) -> Num:
        """What a number in an attribute stands for."""

    def expect(self, truth: Truth) -> None:
        """As `require`, of what the op's definition lets pass. So a new op must be proved to."""

    def assume(self, truth: Truth, assumption: str) -> None:
        """A valid op has a meaning here only if this holds."""

    def only_value(self, number: Num) -> int | None: ...

    def decide(self, truth: Truth) -> bool:
        """Of a formula, it is each answer in turn."""


class Symbolic:
    """An attribute of which only a proof knows."""


@frozen(eq=False)
class Choice(Symbolic):
    """One of an elementwise op's `Semantics.options`."""

    position: Num
    options: Sequence[Attribute | None]


@frozen(eq=False)
class DType(Symbolic):
    code: Num


@define(eq=False)
class Constant(Symbolic):
    """A `dense<...>`. The other fields are what the rule has been told of it, for an example."""

    tensor: Tensor
    is_splat: bool | None = None
    like: "Constant | Attribute | Num | float | None" = None
    whole: "Constant | None" = None  # of which it is an item


@frozen(eq=False)
class Declared:
    """The type that is written for a result."""

    sizes: Sequence[Num]
    dtype: Num
    container: str | None = "tensor"


def declared_as(type_: Type) -> Declared | None:
    """None if a size is dynamic."""
    sizes = [size for size in type_.shape or () if size is not None]
    if type_.container and (type_.shape is None or None in type_.shape):
        return None
    return Declared(sizes, code_of(type_.dtype), type_.container)


class View:
    def __init__(
        self,
        world: World,
        name: str,
        definition: OpDefinition,
        operands: Sequence[Tensor] = (),
        attributes: Mapping[str, Attribute | Symbolic] = {},
        declared: Declared | None = None,
        bodies: Sequence[Body] = (),
    ) -> None:
        self.world, self.elements, self.require = world, world.elements, world.require
        self.name, self.definition, self.decide = name, definition, world.decide
        self.assume, self.expect = world.assume, world.expect
        self.wanted_rank: int | None = None  # by its user, which saves a sketch from trying others
        self.operands, self.attributes = dict(enumerate(operands)), dict(attributes)
        self.declared, self.bodies = declared, list(bodies)

    def count(self, usual: Sequence[int], assuming: str = "") -> int:
        """Of its operands. If the rule names no count, a sketch takes one of the `usual` ones."""
        return len(self.operands)

    def container(self, at: int) -> str | None:
        return self.operands[at].container if at in self.operands else "tensor"

    def rank_among(self, at: int, ranks: Sequence[int]) -> int:
        self.require(at in self.operands and self.operands[at].rank in ranks)
        return self.operands[at].rank

    def operand(
        self,
        at: int,
        rank: int | None = None,
        dtype: Num | None = None,
        container: str | None = "tensor",
    ) -> Tensor:
        self.require(at in self.operands)
        found = self.operands[at]
        if found.container != container:
            raise NotModelledError(
                f"{self.name} is not modelled on a {found.container or 'scalar'}"
            )
        self.require(rank is None or found.rank == rank)
        self.require(dtype is None or eq(found.dtype, dtype))
        return found

    def index(self, at: int, rank: int | None = None) -> Tensor:
        """An operand whose elements are positions."""
        return self.operand(at, rank)

    def lists(self, at: int, sizes: Sequence[Num]) -> None:
        """An operand whose elements must be these sizes. Else the op's behaviour is undefined."""
        listed = self.index(at, 1)
        self.require(eq(listed.sizes[0], len(sizes)))
        self.expect(
            same([self.elements.as_integer(listed.at([n])) for n in range(len(sizes))], sizes)
        )

    def shape(self, at: int, length: int | None = None) -> Sequence[Num]:
        return self.operand(at, length, container=SHAPE).sizes

    def attribute(self, path: str) -> Attribute | None:
        """`dimension_numbers.offset_dims` is a field of an attribute."""
        key, _, field = path.partition(".")
        found = self.attributes.get(key)
        if isinstance(found, Symbolic):
            raise NotModelledError(f"this value of {key} is not modelled")
        if found is None and (default := self.definition.attribute_named(key).default):
            return parse_attribute(default)
        return found.get(field) if found and field else found

    def _flat(self, attribute: Attribute) -> list[Num]:
        if attribute.kind == "integer":
            return [self.world.integer(int(attribute.value))]
        items = items_of(attribute)
        if items is None:
            raise NotModelledError(f"{attribute} is no list of integers")
        return [number for item in items for number in self._flat(item)]

    def integers(
        self, path: str, length: int | None = None, default: int | None = None, group: int = 1
    ) -> list[Num]:
        """`group` of them stand together in each of `length` rows. They are given in one list."""
        attribute = self.attribute(path)
        if attribute is None:
            self.require(default is not None or "." in path)
            found: list[Num] = [default or 0] * (0 if default is None else (length or 0) * group)
        else:
            found = self._flat(attribute)
        self.require(length is None or len(found) == length * group)
        return found

    def integer(self, path: str) -> Num:
        attribute = self.attribute(path)
        number = attribute and number_of(attribute)
        if number is None:
            raise NotModelledError(f"this value of {path} is not modelled")
        return self._flat(number)[0]

    def has(self, key: str, is_flag: bool = False) -> bool:
        """Whether an attribute that no meaning reads is set. A proof leaves that case out."""
        usual = "false", self.definition.attribute_named(key).default
        return key in self.attributes and str(self.attributes[key]) not in usual

    def prefer(self, truth: Truth) -> None:
        """Says what an example should be like, to be valid or plain."""

    def fixed(self, key: str) -> Attribute | None:
        """An attribute that is no list of numbers. A sketch takes the one that the rule names."""
        return self.attribute(key)

    def scalar_or_tensor(self, at: int) -> str | None:
        return self.container(at)

    def dtype(self, key: str) -> Num:
        given = self.attributes.get(key)
        if isinstance(given, DType):
            return given.code
        found = self.attribute(key)
        if found is None or found.kind != "type":
            raise NotModelledError(f"this value of {key} is not modelled")
        return code_of(found.value)

    def groups(self, key: str, rank: int) -> list[list[int]]:
        """The axes of a tensor of this rank, in order and in groups."""
        found = self.attribute(key)
        groups = [list(integers_of(one) or ()) for one in (found and items_of(found)) or ()]
        if found is None or found.kind != "array":
            raise NotModelledError(f"this value of {key} is not modelled")
        if any(self.world.integer(axis) is not axis for group in groups for axis in group):
            raise NotModelledError(f"this value of {key} is not modelled")
        self.require(not groups or (all(groups) and list(chain(*groups)) == list(range(rank))))
        return groups

    def flags(self, key: str, length: int) -> list[Num]:
        return self.integers(key, length, 0)

    def positive(self, key: str, length: int, default: int | None = None) -> list[Num]:
        found = self.integers(key, length, default)
        self.require(every(le(1, number) for number in found))
        return found

    def axes(self, path: str, rank: int, length: int | None = None) -> list[Num]:
        return self.as_axes(self.integers(path, length), rank)

    def axis(self, path: str, rank: int) -> Num:
        return self.as_axes([self.integer(path)], rank)[0]

    def as_axes(self, axes: list[Num], rank: int) -> list[Num]:
        """They are distinct dimensions of a tensor of this rank."""
        self.require(len(axes) <= rank and inside(axes, [rank] * len(axes)))
        self.require(every(neg(eq(*pair)) for pair in combinations(axes, 2)))
        return axes

    def options(self) -> tuple[Num, ...]:
        """For a `Function`."""
        semantics = semantics_of(self.definition)
        chosen: list[Num] = []
        for key, options in semantics.options.items() if semantics else ():
            given = self.attributes.get(key)
            if isinstance(given, Choice) and given.options == options:
                chosen.append(given.position)
                continue
            attribute = None if given is None and None in options else self.attribute(key)
            attribute = (
                options[0]
                if attribute is None and semantics and key in semantics.flags
                else attribute
            )
            if attribute not in options:
                raise NotModelledError(f"{key} = {attribute} is not modelled")
            chosen.append(options.index(attribute))
        return tuple(chosen)

    def value(self, key: str) -> Tensor:
        """A bare number takes the result's type."""
        given = self.attributes.get(key)
        if isinstance(given, Constant):
            return given.tensor
        value = self.attribute(key)
        if value is None:
            raise NotModelledError(f"this value of {key} is not modelled")
        if value.is_plain_number or value.text in ("true", "false"):
            sizes, dtype = self.result_sizes(), self.result_dtype()
            number = self.world.integer(value.value) if value.kind == "integer" else value.value
            element = self.elements.number(number, dtype)
            assert self.declared is not None
            return Tensor(sizes, dtype, lambda _: element, self.declared.container)
        if value.type is None or (declared := declared_as(value.type)) is None:
            raise NotModelledError(f"the constant {value} is not modelled")
        at = self.elements.constant(value)
        return Tensor(declared.sizes, declared.dtype, at, declared.container)

    def body(self, dtypes: Sequence[Num], result: Num, container: str | None = "tensor") -> Body:
        self.require(len(self.bodies) == 1)
        return self.bodies[0]

    def result_sizes(self) -> Sequence[Num]:
        if self.declared is None:
            raise NotModelledError(f"the result type of a {self.name} is not given, or not static")
        return self.declared.sizes

    def result_dtype(self, usual: Num | None = None) -> Num:
        """`usual` is the one that follows, if the type is left out."""
        if self.declared is None and usual is not None:
            return usual
        self.result_sizes()
        assert self.declared is not None
        return self.declared.dtype

    def gives(
        self, sizes: Sequence[Num], dtype: Num, at: At, container: str | None = "tensor"
    ) -> Tensor:
        self.require(every(le(0, size) for size in sizes) if container == "tensor" else True)
        if self.declared and container != SHAPE:
            self.require(self.declared.container == container and eq(self.declared.dtype, dtype))
            self.require(same(self.declared.sizes, sizes))
        return Tensor(sizes, dtype, at, container)

    def function(self, name: str, dtypes: Sequence[Num], result: Num) -> Callable[..., Element]:
        """Another op, with its usual attributes, of which this one is made."""
        definition = SHIPPED.find(name)
        options = View(self.world, name, definition).options()
        function = Function(name, definition, options, tuple(dtypes), result)
        return lambda *operands: self.elements.apply(function, operands)


Meaning = Callable[[View], Tensor]
