"""The built-ins on a sketch's ops, types, attributes and numbers."""

import re
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

from pdlpy.ir.attributes import Attribute, items_of, mnemonic, number_of
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import Type
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.tensors import integers as num
from pdlpy.proofs.verify.tensors.constants import Constants
from pdlpy.proofs.verify.tensors.integers import Num, Sym, Truth, eq, every, le, lt, some
from pdlpy.proofs.verify.tensors.path import PLACEHOLDER
from pdlpy.proofs.verify.tensors.sketch import Sketch, SketchedOp
from pdlpy.proofs.verify.tensors.tensor import DTYPES, SHAPE, Tensor, is_a
from pdlpy.proofs.verify.tensors.view import Choice, Constant, Declared, View, declared_as
from pdlpy.rules import builtins as fn
from pdlpy.rules import terms
from pdlpy.rules.builtins import blocks, strings
from pdlpy.rules.builtins.libraries import cleanup
from pdlpy.rules.builtins.lists import item, rest, spliced
from pdlpy.rules.model import Builtin

# These only move what they are given, so they can be called on placeholders or on formulas.
_ON_PLACEHOLDERS = fn.AS_ATTR, fn.ARRAY, fn.DENSE, fn.ITEMS, fn.ENTRY, fn.MNEMONIC, strings.MLIR
_ON_ANYTHING = terms.LIST_OF, terms.NAMED, fn.JOIN, fn.COUNT, fn.BUT_LAST


def is_known(value: Any) -> bool:
    if isinstance(value, tuple | list):
        return all(map(is_known, value))
    if isinstance(value, Attribute):
        return not PLACEHOLDER.search(value.text)
    return isinstance(value, int | float | str | Type)


class Builtins:
    """A type is a `Declared`. One with no container is a dtype."""

    def __init__(self, sketch: Sketch) -> None:
        self._sketch, self._path = sketch, sketch.path
        self._constants = Constants(sketch.path, self.declared)
        self._types: dict[Tensor, Declared] = {}
        # A proof is about sizes at run time. Where a rule reads them from a type, `?` differs.
        self._static: set[tuple[Declared, int]] = set()
        self._read: list[list[list[tuple[Declared, int]]]] = []  # in each, one list must be static
        self._models = (
            self._of_ops() | self._of_types() | self._of_numbers() | self._of_attributes()
        )

    def call(self, builtin: Builtin, values: Sequence[Any]) -> Any:
        if builtin in _ON_ANYTHING:
            return builtin.evaluate(*values)
        if any(isinstance(value, Constant) for value in values) and builtin is not fn.ATTR_TYPE:
            return self._constants.call(builtin, values)
        if builtin in _ON_PLACEHOLDERS:
            written = self._path.placeholders(values)
            if _are_written(written):
                return builtin.evaluate(*written)
        elif builtin in self._models:
            return self._models[builtin](*values)
        raise NotModelledError(f"{builtin} is not modelled on tensors")

    # What is static.

    def mark_static(self, type_: Declared | Type, *axis: Num) -> None:
        if isinstance(type_, Declared) and all(isinstance(one, int) for one in axis):
            self._static.update(self._sizes(type_, *axis))

    def _sizes(self, type_: Declared, *axis: Num) -> list[tuple[Declared, int]]:
        every_axis = range(len(type_.sizes))
        is_one = axis and isinstance(axis[0], int)
        return [(type_, at) for at in every_axis if not is_one or at == axis[0]]

    def reads(self, *types: Declared) -> None:
        """The rule is proved only if one of these types has no `?`."""
        self._read.append(list(map(self._sizes, types)))

    def is_known_static(self, type_: Declared) -> bool:
        return self._static.issuperset(self._sizes(type_))

    @property
    def reads_only_static_sizes(self) -> bool:
        return all(any(map(self._static.issuperset, options)) for options in self._read)

    # Ops and values.

    def _of_ops(self) -> dict[Builtin, Callable[..., Any]]:
        sketch, settled = self._sketch, self._path.settled

        def results(op: View) -> tuple[Tensor, ...]:
            return (sketch.results[op],) if op in sketch.results else ()

        def operands(op: View) -> tuple[Tensor, ...]:
            return tuple(value for _, value in sorted(op.operands.items()))

        def arguments(op: View, region: int) -> tuple[Tensor, ...]:
            return tuple(sketch.blocks[op].arguments) if op in sketch.blocks and not region else ()

        return {
            fn.IS_READ: lambda op: True,
            fn.NAME: lambda op: op.name,
            fn.OPERAND_COUNT: lambda op: len(op.operands),
            fn.OPERAND: lambda op, at: item(operands(op), settled(at)),
            fn.OPERANDS: lambda op, at: rest(operands(op), settled(at)),
            fn.RESULT_COUNT: lambda op: len(results(op)),
            fn.RESULT: lambda op, at: item(results(op), settled(at)),
            fn.RESULTS: lambda op, at: rest(results(op), settled(at)),
            fn.FIRST_RESULTS: lambda ops: tuple(sketch.results[op] for op in ops),
            cleanup.EARLIER_EQUAL: self._earlier_equal,
            fn.DEFINER: self._definer,
            fn.RESULT_INDEX: lambda value: self._definer(value) and 0,
            fn.ATTR_OF: self._attribute,
            fn.ATTRS: self._attributes,
            fn.WORD: self._word,
            blocks.REGION_COUNT: lambda op: len(op.bodies),
            blocks.REGION_OF: lambda op, at: item(op.bodies, settled(at)),
            blocks.ARGUMENT_COUNT: lambda op, region: len(arguments(op, region)),
            blocks.ARGUMENT: lambda op, region, at: item(arguments(op, region), settled(at)),
            blocks.TERMINATOR: self._terminator,
        }

    def _earlier_equal(self, op: View) -> View | None:
        """It has the same operands and attributes, and a meaning is a function of those."""
        if op is not self._sketch.root or op.bodies:
            raise NotModelledError("an earlier op that is equal to this one is not modelled")
        self._sketch.has_twin = self._path.among([True, False])
        return op if self._sketch.has_twin else None

    def _definer(self, value: Tensor) -> View:
        if value not in self._sketch.definers:
            raise NotModelledError("the op that makes an input is not modelled")
        return self._sketch.definers[value]

    def _terminator(self, op: View, region: int) -> View:
        block = None if region else self._sketch.blocks.get(op)
        if block is None or block.last is None:
            raise NotModelledError("this look into a region is not modelled")
        return block.last

    def _attribute(self, op: View, key: str) -> Any:
        if not (isinstance(op, SketchedOp) and isinstance(key, str)):
            raise NotModelledError("reading an attribute of a new op is not modelled")
        found = op.settle(key)
        if isinstance(found, Choice):
            options = enumerate(found.options)
            return next(
                (one for at, one in options if self._path.decide(eq(found.position, at))), None
            )
        return found

    def _word(self, op: View, key: str) -> Any:
        found = self._attribute(op, key)
        if found is not None and not is_known(found):
            raise NotModelledError(f"{key} is no word")
        return found and (
            op.definition.kind_of(key).word_for(found) or fn.STRING_OF.evaluate(found)
        )

    def _attributes(self, op: View) -> dict[str, Any]:
        if not isinstance(op, SketchedOp):
            raise NotModelledError("reading an attribute of a new op is not modelled")
        for key in (*op.defaults, *op.left_out):
            op.settle(key)
        return dict(op.attributes)

    # Types and sizes.

    def type_of(self, value: Tensor) -> Declared:
        if value.container == SHAPE:
            raise NotModelledError("the type of a shape is not modelled")
        if value not in self._types:
            self._types[value] = Declared(value.sizes, value.dtype, value.container)
            if value in self._sketch.static:
                self.mark_static(self._types[value])
        return self._types[value]

    def declared(self, type_: Declared | Type) -> Declared:
        if isinstance(type_, Declared):
            return type_
        found = declared_as(type_) if isinstance(type_, Type) else None
        if found is None or type_ != (
            Type.shaped("tensor", type_.shape, type_.dtype) if type_.container else type_
        ):
            raise NotModelledError(f"the type {type_} is not modelled")
        self.mark_static(found)
        return found

    def _of_types(self) -> dict[Builtin, Callable[..., Any]]:
        def shape(value: Tensor, start: int) -> Any:
            return rest(value.sizes, start) if value.container else None

        def written_shape(value: Tensor, start: int) -> Any:
            self.reads(self.type_of(value))
            return shape(value, start)

        def with_dtype(type_: Any, dtype: Any) -> Declared | None:
            old, new = self.declared(type_), self.declared(dtype)
            return None if new.container else Declared(old.sizes, new.dtype, old.container)

        return {
            fn.TYPE_OF: self.type_of,
            fn.TYPES_OF: lambda values: tuple(map(self.type_of, values)),
            fn.ATTR_TYPE: self._type_of_constant,
            fn.DTYPE: lambda type_: Declared((), type_.dtype, None),
            fn.WITH_DTYPE: with_dtype,
            fn.CONTAINER: lambda type_: type_.container,
            fn.RANK: lambda type_: len(type_.sizes) if type_.container else None,
            fn.DIM: self._dim,
            fn.ELEMENTS: self._elements,
            fn.SIZE: lambda value, axis: self._at(value.sizes, axis),
            fn.OPERAND_SIZE: lambda op, at, axis: self._at(op.operands[at].sizes, axis),
            fn.SHAPE: shape,
            fn.OPERAND_SHAPE: lambda op, at, start: shape(op.operands[at], start),
            fn.WRITTEN_SHAPE: written_shape,
            fn.SHAPED: self._shaped,
            fn.BITS: self._bits,
            **{
                test: partial(
                    lambda asks, type_: not type_.container and is_a(type_.dtype, asks),
                    test.evaluate,
                )
                for test in (fn.IS_FLOAT, fn.IS_INTEGER)
            },
        }

    def _type_of_constant(self, value: Any) -> Declared:
        if not isinstance(value, Constant):
            raise NotModelledError("the type of this attribute is not modelled")
        return self.type_of(value.tensor)

    def _dim(self, type_: Any, axis: Num) -> Num | None:
        self._read.append([self._sizes(self.declared(type_), axis)])
        found: Num | None = self._at(self.declared(type_).sizes, axis)
        return found

    def _elements(self, type_: Declared) -> Num | None:
        self.reads(type_)
        return num.product(type_.sizes) if type_.container else None

    def _shaped(self, container: str, element: Any, *parts: Any) -> Declared | None:
        sizes, dtype = spliced(parts), self.declared(element)
        if (
            container != "tensor"
            or dtype.container
            or not all(isinstance(n, int | Sym) for n in sizes)
        ):
            raise NotModelledError("only tensors of known sizes are modelled")
        is_valid = self._path.decide(every(le(0, size) for size in sizes))
        return Declared(sizes, dtype.dtype) if is_valid else None

    def _bits(self, type_: Declared) -> Num | None:
        if type_.container or not self._path.decide(is_a(type_.dtype, lambda one: bool(one.bits))):
            return None
        return num.pick([dtype.bits or 0 for dtype in DTYPES], type_.dtype)

    # Numbers and lists.

    def _of_numbers(self) -> dict[Builtin, Callable[..., Any]]:
        decide, settled = self._path.decide, self._path.settled

        def divided(operation: Callable[[Num, Num], Num], a: Num, b: Num) -> Num | None:
            return operation(a, b) if decide(lt(0, b)) else None

        def ordered(compare: Callable[[Num, Num], Truth], a: Any, b: Any) -> Truth:
            return compare(_whole(a), _whole(b))

        def exact(number: Num) -> bool:
            for value in (*self._sketch.inputs, *self._sketch.definers):
                if value.container == "tensor":
                    self.reads(self.type_of(value))
            return True

        return {
            fn.ADD: lambda a, b: a + b,
            fn.SUB: lambda a, b: a - b,
            fn.MUL: lambda a, b: a * b,
            fn.DIV: partial(divided, num.div),
            fn.MOD: partial(divided, num.mod),
            fn.MIN: num.least,
            fn.MAX: num.most,
            fn.EQ: eq,
            fn.LE: le,
            fn.LT: lt,
            fn.FLOAT_LE: partial(ordered, le),
            fn.FLOAT_LT: partial(ordered, lt),
            fn.EXACT: exact,
            fn.AS_FLOAT: _whole,
            fn.SUM: num.total,
            fn.PRODUCT: num.product,
            fn.ALL_TRUE: every,
            fn.ANY_TRUE: some,
            fn.SAME: self._same,
            fn.AT: self._at,
            fn.RANGE: lambda count: tuple(range(settled(count))),
            fn.REPEAT: lambda value, count: (value,) * settled(count),
            fn.MEMBER: lambda wanted, items: some(self._same(wanted, one) for one in items),
            fn.INDEX_OF: self._index_of,
        }

    def _at(self, items: Sequence[Any], position: Num) -> Any:
        if isinstance(position, int):
            return item(items, position)
        if not self._path.decide(num.inside([position], [len(items)])):
            return None
        if all(type(one) is int or (isinstance(one, Sym) and not one.is_truth) for one in items):
            return num.pick(items, position)
        return items[self._path.settled(position)]

    def _index_of(self, wanted: Any, items: Sequence[Any]) -> Num | None:
        hits = [self._same(wanted, one) for one in items]
        if not self._path.decide(some(hits)):
            return None
        last: Num = len(hits) - 1
        return reduce(
            lambda found, at: num.ite(hits[at], at, found), reversed(range(len(hits) - 1)), last
        )

    def _same(self, first: Any, second: Any) -> Truth:
        kinds = {type(first), type(second)}
        if first is second or is_known([first, second]):
            return bool(first == second)
        if kinds == {tuple}:
            return len(first) == len(second) and every(map(self._same, first, second))
        if kinds <= {int, Sym} or (kinds <= {bool, Sym} and _are_truths(first, second)):
            return eq(first, second)
        if kinds <= {Type, Declared}:
            a, b = self.declared(first), self.declared(second)
            if self._path.is_possible(num.neg(num.same(a.sizes, b.sizes))):
                self.reads(a, b)
            is_alike = every([eq(a.dtype, b.dtype), num.same(a.sizes, b.sizes)])
            # Two tensors can also differ in their encodings.
            is_plain = self._path.new("truth") if a.container else True
            return a.container == b.container and every([is_alike, is_plain])
        if kinds == {Attribute}:
            return self._same_attributes(first, second)
        raise NotModelledError("whether two values are the same is not modelled")

    # Attributes.

    def _of_attributes(self) -> dict[Builtin, Callable[..., Any]]:
        def number(attribute: Any) -> Num | None:
            found = number_of(_attribute(attribute))
            if found is not None and found.kind != "integer":
                raise NotModelledError("a float beside a size is not modelled")
            return None if found is None else self._path.integer(found.value)

        def whole(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(whole, value))
            return _whole(value if isinstance(value, int | Sym) else number(value))

        def numbers(attribute: Any) -> tuple[Num, ...] | None:
            found = fn.INTS_OF.evaluate(_attribute(attribute))
            return found and tuple(map(self._path.integer, found))

        def is_number(attribute: Any, wanted: Any) -> Truth:
            found = number(attribute)
            if found is None:
                return False
            # A negative number has a second reading, as an unsigned one.
            may_wrap = every([lt(found, 0), le(1 << 31, _whole(wanted))])
            if isinstance(wanted, int) and self._path.is_possible(may_wrap):
                raise NotModelledError("the unsigned reading of an attribute is not modelled")
            return eq(found, _whole(wanted))

        return {
            fn.INT_OF: number,
            fn.FLOAT_OF: number,
            fn.WHOLE: whole,
            fn.ARE_INTEGERS: lambda *values: whole(values) is not None,
            fn.INTS_OF: numbers,
            fn.ITEM: self._item,
            fn.IS_NUMBER: is_number,
            fn.HOLDS: lambda wanted, items: some(is_number(one, wanted) for one in items),
        }

    def _item(self, attribute: Any, position: Num) -> Any:
        if isinstance(position, int):
            return _attribute(attribute).get(position)
        items = items_of(_attribute(attribute))
        if not items or any(one.kind != "integer" for one in items):
            return attribute.get(self._path.settled(position))
        found = self._at([self._path.integer(one.value) for one in items], position)
        if found is None:
            return None
        return parse_attribute(f"{self._path.placeholders(found)} : {items[0].type}")

    def _same_attributes(self, first: Attribute, second: Attribute) -> Truth:
        if first.kind == second.kind == "integer":
            numbers = (self._path.integer(one.value) for one in (first, second))
            return first.type == second.type and eq(*numbers)
        if (name := mnemonic(first)) and name == mnemonic(second):
            return self._same_fields(first, second)
        forms = {
            one.text.partition(":")[0] if one.text[0] == "a" else one.text[0]
            for one in (first, second)
        }
        if len(forms) > 1 or not forms.pop().startswith(("array", "[")):
            raise NotModelledError("whether two such attributes are the same is not modelled")
        return self._same(items_of(first), items_of(second))

    def _same_fields(self, first: Attribute, second: Attribute) -> Truth:
        """Equal ones can still differ in their spelling, so only a difference is sure."""
        keys = dict.fromkeys(re.findall(r"(\w+) ?=", first.text + second.text))
        pairs = [(first.get(key), second.get(key)) for key in keys]
        alike = (self._same(a, b) for a, b in pairs if a is not None and b is not None)
        return every([*alike, self._path.new("truth")])


def _are_written(values: Sequence[Any]) -> bool:
    return all(
        _are_written(one) if isinstance(one, tuple) else isinstance(one, Attribute) or is_known(one)
        for one in values
    )


def _are_truths(*values: Any) -> bool:
    return all(isinstance(value, bool) or value.is_truth for value in values)


def _attribute(value: Any) -> Attribute:
    if not isinstance(value, Attribute):
        raise NotModelledError("the value of this attribute is not modelled")
    return value


def _whole(number: Any) -> Num:
    if isinstance(number, float) and number.is_integer() and str(number) != "-0.0":
        return int(number)
    if not isinstance(number, int | Sym):
        raise NotModelledError("only whole numbers are modelled beside sizes")
    return number
