"""Translates an op's attributes and properties: how each is written, and its default."""

import re
from collections.abc import Callable

from attrs import evolve

from pdlpy.dialects.attribute_kinds import Number, Prefixed
from pdlpy.dialects.tablegen.predicates import ANY, UNKNOWN, both, condition_of
from pdlpy.dialects.tablegen.records import Record, UntranslatableError, dialect_of, squeezed
from pdlpy.ir.literals.cursor import NUMBER, QUOTED
from pdlpy.ir.types import is_keyword
from pdlpy.records import frozen

_CASE = re.compile(r"[^\s()&|=:,]+")
_DENSE_ARRAY = re.compile(r"Dense(Bool|[IF]\d+)ArrayAttr")
_PROPERTY_KINDS = {"int32_t": "i32", "int64_t": "i64", "StringRef": "quoted"}


@frozen
class OdsAttribute:
    """The parts of an `attribute` line."""

    kind: str
    is_optional: bool
    default: str | None
    is_readable: bool = True  # whether `kind` says how a custom form writes it
    is_whole: bool = True  # false if it has a default that only C++ can work out
    is_property: bool = False
    keyword: str = ""  # the `overflow` of a property that is written as `overflow<nsw>`
    condition: str = ""  # what a `ConfinedAttr` adds to its kind


def translate_attribute(record: Record, name_for: Callable[[Record], str]) -> OdsAttribute:
    """`name_for` gives the text of a constraint."""
    translated = _translated(record, name_for)
    limits = (limit for layer in record.layers() for limit in layer.all("attrConstraints"))
    condition = both(filter(lambda text: text != UNKNOWN, map(condition_of, limits)))
    return evolve(
        translated,
        is_property=record.is_a("Property"),
        keyword=_keyword(record),
        condition="" if condition == ANY else condition,
    )


def _translated(record: Record, name_for: Callable[[Record], str]) -> OdsAttribute:
    kind = _property_kind(record) if record.is_a("Property") else _attribute_kind(record)
    is_readable = kind is not None
    if not kind:
        condition = name_for(list(record.layers())[-1]) if record.is_a("Attr") else ANY
        kind = "" if condition in (ANY, UNKNOWN) else condition
    code = squeezed(record.text("defaultValue"))
    is_optional = bool(record.number("isOptional")) or kind in ("unit", "flag")
    if is_optional or not code:
        return OdsAttribute(kind, is_optional, None, is_readable)
    try:
        return OdsAttribute(kind, True, _default(record, kind), is_readable)
    except UntranslatableError:
        return OdsAttribute(kind, True, None, is_readable, is_whole=False)


def _attribute_kind(record: Record) -> str | None:
    """Empty for one that is written as MLIR writes attributes. None for an unknown syntax."""
    storage = squeezed(record.text("storageType"))
    for layer in record.layers():
        if layer.is_a("EnumAttr"):
            return _dialect_enum(layer)
        if layer.is_a("EnumAttrInfo"):
            return _integer_enum(layer, f"i{layer.number('bitwidth')}")
        if layer.is_a("AttrDef"):
            syntax = layer.text("assemblyFormat").lstrip("(` \n")
            return "" if not syntax or syntax.startswith("<") else None
        if layer.name == "SymbolNameAttr":
            return "symbol"
    if array := _DENSE_ARRAY.fullmatch(storage):
        return f"array<{array[1].lower().replace('bool', 'i1')}>"
    value_type = record.get("valueType")
    if storage in ("IntegerAttr", "FloatAttr") and value_type and value_type.text("builderCall"):
        return condition_of(value_type) if is_keyword(condition_of(value_type)) else None
    return {"UnitAttr": "unit", "StringAttr": "quoted"}.get(storage, "")


def _property_kind(record: Record) -> str | None:
    for layer in record.layers():
        enum = layer.get("enum")
        if layer.is_a("_cls_UnitProp"):
            return "flag"
        if layer.is_a("_cls_BoolProp"):
            return ""
        if enum and not layer.is_a("NamedEnumProp"):
            return _integer_enum(enum, f"i{enum.number('bitwidth')}")
    return _PROPERTY_KINDS.get(squeezed(record.text("interfaceType")))


def _keyword(record: Record) -> str:
    form = record.get("attrForm")
    return form.text("mnemonic") if form and record.is_a("NamedEnumPropWithAttrForm") else ""


def _cases(enum: Record) -> dict[str, int]:
    return {case.text("str"): case.number("value") for case in enum.all("enumerants")}


def _is_flags(enum: Record) -> bool:
    return enum.is_a("BitEnumBase", "BitEnumAttr")


def _integer_enum(enum: Record, type_: str) -> str | None:
    words, following = list[str](), 0
    for word, number in _cases(enum).items():
        if not _CASE.fullmatch(word):
            return None
        words.append(word if number == following and words else f"{word}={number}")
        following = number + 1
    return f"{'flags:' * _is_flags(enum)}{'|'.join(words)}:{type_}"


def _dialect_enum(attribute: Record) -> str | None:
    dialect, mnemonic, enum = (
        dialect_of(attribute),
        attribute.text("mnemonic"),
        attribute.get("enum"),
    )
    syntax = re.sub(r"[\s`]", "", attribute.text("assemblyFormat"))
    prefix = {"<$value>": f"#{dialect}.{mnemonic}", "$value": f"#{dialect}<{mnemonic}>"}.get(syntax)
    if enum is None or prefix is None or not all(map(_CASE.fullmatch, _cases(enum))):
        return None
    return f"{'flags:' * _is_flags(enum)}{prefix}={'|'.join(_cases(enum))}"


def _default(record: Record, kind: str) -> str:
    """The MLIR text for the C++ of a default value."""
    written = record.text("defaultValue")
    code = re.sub(r"static_cast<\w+>\(([^()]*)\)", r"\1", squeezed(written))
    enums = (layer.get("enum") or layer for layer in record.layers())
    if enum := next((candidate for candidate in enums if candidate.all("enumerants")), None):
        return _default_case(enum, code, kind)
    if code in ("true", "false") and not is_keyword(kind):
        return code
    if kind in ("quoted", "symbol") and (QUOTED.fullmatch(written) or code == "{}"):
        return '""' if code == "{}" else written
    if is_keyword(kind) and re.fullmatch(NUMBER, digits := _number(code, kind)):
        return f"{digits} : {kind}"
    if found := re.fullmatch(r"(?:[\w:<>]*)\(?\{([-\d,]*)\}\)?", code):
        items = found[1].replace(",", ", ")
        if kind.startswith("array<"):
            return f"{kind[:-1]}: {items}>" if items else kind
        is_array = squeezed(record.text("storageType")) == "ArrayAttr"
        if is_array and (not items or "getI64ArrayAttr" in record.text("constBuilderCall")):
            return f"[{items}]"
    raise UntranslatableError


def _number(code: str, type_: str) -> str:
    digits = {"{}": "0", "false": "0", "true": "1"}.get(code, code)
    if not Number(type_).is_float:
        return digits.rstrip("uUlL")
    digits = digits.rstrip("fF")
    return digits if "." in digits else f"{digits}.0"


def _default_case(enum: Record, code: str, kind: str) -> str:
    symbol = code.rpartition("::")[2]
    is_zero = code in ("{}", "0") or code.endswith(("{}", "()"))
    for case in enum.all("enumerants"):
        if case.text("symbol") == symbol or (is_zero and not case.number("value")):
            prefix = kind.removeprefix("flags:").partition("=")[0]
            if prefix.startswith("#") and "<...>" not in prefix:
                return Prefixed(prefix).spell(case.text("str"))
            if ":" in kind:
                return f"{case.number('value')} : {kind.rpartition(':')[2]}"
    raise UntranslatableError
