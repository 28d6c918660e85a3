"""Constants to try for an attribute or a type of which a rule says less than PDL needs."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from pdlpy.dialects.attribute_kinds import (
    AttributeKind,
    Cases,
    DenseArray,
    Number,
    Prefixed,
    array_text,
)
from pdlpy.dialects.attribute_kinds.plain import Text
from pdlpy.export.pdl.definitions import allows
from pdlpy.export.pdl.graph import PdlGraph, PdlNode, is_place
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError, quote
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.types import CONTAINERS, SCALAR, TORCH_CONTAINERS, Type, dense, is_float, is_integer
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Test
from pdlpy.rules.terms import literal, make_term

_INTEGERS = ("i1", "i8", "i16", "i32", "i64", "index")
_FLOATS = ("f16", "bf16", "f32", "f64")


class ChoiceError(Exception):
    """The case must be split: one for each option. `note` says what the options leave out."""

    cause: Test | None = None  # the test or action that needs the choice

    def __init__(self, options: Iterable[Term], note: str | None = None) -> None:
        super().__init__()
        self.options = list(options)
        self.note = note


def _among(place: Term, constants: Iterable[object], note: str | None = None) -> ChoiceError:
    return ChoiceError(
        (make_term(fn.SAME, place, literal(constant)) for constant in constants), note
    )


def number_in(type_: Type, number: float) -> Attribute | None:
    """The number, or its splat, if that type can hold it."""
    dtype = type_.dtype
    if type_.container not in (None, "tensor", "vector"):
        return None
    if type_.container and (type_.shape is None or None in type_.shape):
        return None
    with suppress(MalformedError, OverflowError, ValueError):
        if is_float(dtype):
            digits = spell(float(number))
        elif _fits(dtype, number):
            digits = spell(bool(number) if dtype.text == "i1" else int(number))
        else:
            return None
        return parse_attribute(digits if type_.text == "i1" else dense(digits, type_))
    return None


def _fits(type_: Type, number: float) -> bool:
    if not (is_integer(type_) or type_.text == "index") or number != int(number):
        return False
    bits, whole = type_.bits or 64, int(number)
    if whole < 0:
        return not type_.text.startswith("u") and (~whole).bit_length() < bits
    return whole.bit_length() + (type_.text == "index" or type_.text.startswith("s")) <= bits


def _usual_types(graph: PdlGraph, node: PdlNode | None, number: float) -> list[Type]:
    """Those of the number's own kind, unless the ops allow only the other kind."""
    for names in (_INTEGERS, _FLOATS) if isinstance(number, int) else (_FLOATS, _INTEGERS):
        types = [type_ for type_ in map(parse_type, names) if number_in(type_, number)]
        if allowed := [type_ for type_ in types if node is None or allows(graph, node, type_)]:
            return allowed
    return []


def _either(items: Sequence[object]) -> str:
    *others, last = map(str, items or ["nothing"])
    return f"{', '.join(others)} or {last}" if others else last


def for_new_constant(graph: PdlGraph, type_: PdlNode, number: float) -> ChoiceError:
    types = _usual_types(graph, type_, number)
    note = f"it applies only where the new constant {number} has the type {_either(types)}"
    return _among(type_.term, types, note)


def for_new_op(graph: PdlGraph, type_: PdlNode, op: str) -> ChoiceError:
    """A new op can be held against its definition once its types are known."""
    types = [
        candidate
        for candidate in map(parse_type, (*_INTEGERS, *_FLOATS))
        if allows(graph, type_, candidate)
    ]
    return _among(type_.term, types, f"it makes {op} only on the type {_either(types)}")


def for_attribute(graph: PdlGraph, test: Term, others: Sequence[Term]) -> ChoiceError | None:
    """For a test that compares a number, a word, a type or a list with an attribute's."""
    if test.builtin not in fn.EQUALITIES or not test.args[1].constant:
        return None
    asked, wanted = test.args[0], test.args[1].value
    items = asked.args[0] if asked.builtin is fn.COUNT else None
    attribute = asked
    if asked.builtin is fn.WORD:
        attribute = make_term(fn.ATTR_OF, *asked.args)
    elif asked.builtin in (fn.INT_OF, fn.STRING_OF, fn.AS_TYPE):
        attribute = asked.args[0]
    elif items and items.builtin in (fn.ITEMS, fn.INTS_OF):
        attribute = items.args[0]
    if attribute.builtin is not fn.ATTR_OF or not is_place(attribute) or wanted is None:
        return None
    if graph.find(attribute) is None:  # once it is there, a definition may give it a type
        return ChoiceError([make_term(fn.PRESENT, attribute)])
    kind = graph.definition(graph.node(attribute.args[0])).kind_of(attribute.args[1].value)
    if items:
        return _for_list(attribute, kind, _items_wanted(items, wanted, others))
    if isinstance(wanted, Type):
        return _among(attribute, [parse_attribute(wanted.text)])
    if isinstance(wanted, str):
        return _for_word(graph, attribute, kind, wanted)
    return _for_number(graph, attribute, kind, wanted)


def _for_number(
    graph: PdlGraph, attribute: Term, kind: AttributeKind, number: float
) -> ChoiceError:
    type_, note = graph.node(attribute).get(fn.ATTR_TYPE), None
    if isinstance(kind, Number):
        types = [parse_type(kind.type)]
    elif type_ and type_.constant:
        types = [type_.constant]
    else:
        types = _usual_types(graph, type_, number)
        note = (
            f"`{attribute.args[1].value} = {number}` takes only a number of type {_either(types)},"
            " and no other type or splat"
        )
    return _among(
        attribute, filter(None, (number_in(candidate, number) for candidate in types)), note
    )


def _for_word(graph: PdlGraph, attribute: Term, kind: AttributeKind, word: str) -> ChoiceError:
    op, key = attribute.args
    string = parse_attribute(quote(word))
    if isinstance(kind, Cases | Prefixed | Text):
        usual = kind.usual(string)
        return _among(attribute, [usual] if kind.accepts(usual) else [])
    options = [string]
    if word and key.value in graph.definition(graph.node(op)).attributes:
        options.append(parse_attribute(f"@{word if word.isidentifier() else quote(word)}"))
    options = list(filter(kind.accepts, options))
    note = f"`{key.value}` must be {_either(options)}, and no other attribute that has this text"
    return _among(attribute, options, note)


def _items_wanted(items: Term, count: int, tests: Sequence[Term]) -> list[object] | None:
    compared = {
        test.args[0]: test.args[1].value
        for test in tests
        if test.builtin in fn.EQUALITIES and test.args[1].constant
    }
    if count > len(compared):
        return None
    wanted = []
    for index in range(count):
        item = build.item(items, literal(index))
        wanted.append(compared.get(item))
        if wanted[-1] is None and items.builtin is fn.ITEMS:
            wanted[-1] = compared.get(make_term(fn.STRING_OF, item))
    return None if None in wanted else wanted


def _for_list(
    attribute: Term, kind: AttributeKind, items: list[object] | None
) -> ChoiceError | None:
    if items is None:
        return None
    plain = parse_attribute(spell(items))
    if isinstance(kind, DenseArray):
        return _among(attribute, [kind.usual(plain)])
    options = [kind.usual(plain)]
    if all(type(item) is int for item in items):
        options.append(parse_attribute(array_text("i64", list(map(str, items)))))
    options = list(filter(kind.accepts, options))
    key = attribute.args[1].value
    note = f"`{key}` must be {_either(options)}, and no other attribute that has these items"
    return _among(attribute, options, note)


def for_shapes(graph: PdlGraph) -> ChoiceError | None:
    """Whole types for those of which the dtype and all the sizes are known."""
    shaped = {node: types for node in graph.nodes() if (types := _whole_types(graph, node))}
    if not shaped:
        return None
    note = (
        "a shape is one whole type, so it takes none with an encoding, a layout or a memory space,"
        " and no `?` that is proved to be that size"
    )
    if any(not node.known(fn.CONTAINER) for node in shaped):
        note += "; nor does it take every mix of tensors, memrefs and vectors"
    options = []
    for container in CONTAINERS:
        chosen = {
            node: types.get(container) or next(iter(types.values()))
            for node, types in shaped.items()
        }
        options.append(
            build.all_of(make_term(fn.SAME, node.term, it) for node, it in chosen.items())
        )
    return ChoiceError(dict.fromkeys(options), note)


def _whole_types(graph: PdlGraph, node: PdlNode) -> dict[str, Type]:
    """By their container."""
    rank, dtype = node.known(fn.RANK), node.known(fn.DTYPE)
    if node.constant or rank is None or dtype is None or rank > len(node.all(fn.DIM)):
        return {}
    sizes = [node.known(fn.DIM, dim) for dim in range(rank)]
    if not all(size is not None and size >= 0 for size in sizes):
        return {}
    containers: Sequence[str] = CONTAINERS
    if named := node.known(fn.CONTAINER):
        containers = [named]
    elif any((op.known(fn.NAME) or "").startswith("torch.") for op in graph.ops()):
        containers = TORCH_CONTAINERS[:1]
    elif 0 in sizes or not SCALAR.fullmatch(dtype.text):
        containers = ["tensor"]
    types = {}
    for container in containers:
        with suppress(MalformedError):  # a rule can name a container that MLIR lacks
            types[container] = parse_type(Type.shaped(container, sizes, dtype).text)
    return {name: type_ for name, type_ in types.items() if allows(graph, node, type_)}
