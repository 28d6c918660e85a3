"""Each way to spoil one type or one attribute of an op. Some leave it valid: the tools decide."""

import re

from pdlpy.dialects.reading import DYNAMIC, SEGMENTS
from pdlpy.dialects.registry import shipped
from tests.dialects.uses import Operand

DTYPES = (
    *("f32", "f16", "bf16", "f64", "f80", "f8E4M3FN", "i1", "i7", "i8", "i16", "i32", "i64"),
    *("ui8", "ui32", "si32", "index", "complex<f32>", "complex<f16>", "vector<2xf32>", "!toy.t"),
    "!quant.uniform<i8:f32, 0.5>",
    "!quant.uniform<u16:f16, 0.5:1>",
    "!quant.uniform<i8:f32:0, {0.5, 2.0}>",
)
ATTRIBUTES = (
    *("1 : i64", "1 : i32", "-1 : i64", "3 : i64", "1.5 : f32", "true", "unit", '"text"', "f32"),
    *("[]", "[1]", "[1.5]", '["text"]', "array<i64: 1>", "array<i32: 1>", "{a = 1}", "@nowhere"),
    *("dense<1> : tensor<2xi64>", "affine_map<(d0) -> (d0)>", "#toy.a<1>"),
)
_SHAPED = re.compile(
    r"(tensor|memref|vector)<((?:(?:\d+|[?*]|\[\d+\])x)*)(.+?)(, (?:strided.*|\d))?>"
)
# Whether a vector or a buffer can hold a dialect's type is said in that dialect's C++.
_UNDECIDABLE = re.compile(r"(vector|memref)<[\d?*x\[\]]*!toy")
_NUMBER = re.compile(r"(?<![\w.])(d?)(-?\d+)(?![\w.])|(?<=[<x])()(\d+)(?=x)")
_LIST = re.compile(r"(?<=\[)[^\[\]]+(?=\])|(?<=\d: )[-\w, ]+(?=>)|(?<=-> \()[^()]+(?=\))")
_WORD = re.compile(r"(?<=[< ])[A-Za-z_]\w*(?=[>,]| =)|(?<=\")[^\"]+(?=\")|(?<=[#.@])[a-z_]+\b")


def dtype_of(type_):
    shaped = _SHAPED.fullmatch(type_)
    return shaped[3] if shaped else type_


def _with_dtype(type_, dtype):
    shaped = _SHAPED.fullmatch(type_)
    return f"{shaped[1]}<{shaped[2]}{dtype}{shaped[4] or ''}>" if shaped else dtype


def _other_types(type_):
    yield from (_with_dtype(type_, dtype) for dtype in DTYPES)
    shaped = _SHAPED.fullmatch(type_)
    if shaped is None:
        yield from (f"{kind}<2x{type_}>" for kind in ("tensor", "vector", "memref"))
        yield from _other_numbers(type_)
        return
    container, sizes, dtype, extra = (
        shaped[1],
        shaped[2].split("x")[:-1],
        shaped[3],
        shaped[4] or "",
    )

    def spelt(sizes, container=container, extra=extra):
        return f"{container}<{''.join(f'{size}x' for size in sizes)}{dtype}{extra}>"

    for at, size in enumerate(sizes):
        number = int(size.strip("[]")) if size not in "?*" else 2
        unknown = f"[{number}]" if container == "vector" else "?"
        for other in number, number + 1, max(number - 1, 0), number * 2, 1, 0, unknown:
            yield spelt([*sizes[:at], other, *sizes[at + 1 :]])
    yield from map(spelt, (sizes[1:], sizes[:-1], [*sizes, 1], [1, *sizes], sizes[::-1], []))
    yield from (dtype, spelt("*", extra=""), spelt(sizes, extra=""))
    if container != "vector":
        yield spelt(sizes, extra=", 2")  # an encoding, or a memory space
    yield from (spelt(sizes, other, "") for other in ("tensor", "memref", "vector"))
    if container == "memref":
        yield spelt(sizes, extra=f", strided<[{', '.join('2' * len(sizes))}]>")
        yield from (spelt(sizes, extra=other) for other in _other_numbers(extra))


def _edited(text, found, replacement):
    return f"{text[: found.start()]}{replacement}{text[found.end() :]}"


def _other_numbers(text):
    for found in _NUMBER.finditer(text):
        number = int(found[2] or found[4])
        if found[1]:
            yield from (_edited(text, found, f"d{other}") for other in range(3))
        elif number == DYNAMIC:
            yield _edited(text, found, 1)
        else:
            for other in number + 1, number - 1, 0, -1, -2, 100:
                yield _edited(text, found, other)
            if text.startswith("array<i64"):
                yield _edited(text, found, DYNAMIC)


def _other_values(text):
    """Of the same kind."""
    yield from _other_numbers(text)
    for found in _LIST.finditer(text):
        items = (
            re.split(r", (?![^<]*(?:->|\)))", found[0]) if "<" in found[0] else found[0].split(", ")
        )
        for other in items[:-1], [*items, items[-1]], items[::-1]:
            yield _edited(text, found, ", ".join(other)).replace(": >", ">")
    yield from (_edited(text, found, "wrong") for found in _WORD.finditer(text))
    for old, new in (
        ("true", "false"),
        ("false", "true"),
        ("i64", "i32"),
        ("i32", "i64"),
        ("f32", "f16"),
    ):
        yield text.replace(old, new)


def _replaced(items, at, *new):
    return (*items[:at], *new, *items[at + 1 :])


def _with_other_attributes(use):
    given, own = dict(use.attributes), shipped(use.name).attributes
    for key in {**given, **own}:
        if key == SEGMENTS and shipped(use.name).body is not None:
            continue  # the tools are shown such an op in its custom form, which has no segments
        kind = shipped(use.name).kind_of(key)
        cases = [f"{number} : {kind.type}" for number in getattr(kind, "numbers", {}).values()]
        cases += [kind.spell(case) for case in getattr(kind, "cases", ())]
        for text in (*_other_values(given.get(key, "")), *cases, *ATTRIBUTES):
            if text:
                yield use._replace(attributes=tuple((given | {key: text}).items()))
        yield use._replace(attributes=tuple(entry for entry in use.attributes if entry[0] != key))


def _lists(items, others):
    """With one item changed, left out or doubled."""
    for at, item in enumerate(items):
        yield from (_replaced(items, at, other) for other in others(item))
        yield _replaced(items, at)
        yield _replaced(items, at, item, item)


def _other_operands(operand):
    yield from map(Operand, (operand.type, *_other_types(operand.type)))
    for text in _other_numbers(operand.constant or ""):
        yield operand._replace(constant=text)
    if operand.constant == "0.0":
        yield operand._replace(constant="1.0")
    if operand.type.startswith("!tosa.shape"):
        yield Operand("!tosa.shape<5>", "[1, 1, 1, 1, 1]")


def _in_one_place(use):
    yield from _with_other_attributes(use)
    for operands in _lists(use.operands, _other_operands):
        # With another number of operands, pdlpy has to find the segments anew.
        is_stale = len(operands) != len(use.operands)
        attributes = tuple(x for x in use.attributes if not (is_stale and x[0] == SEGMENTS))
        yield use._replace(operands=operands, attributes=attributes)
    yield from (use._replace(results=results) for results in _lists(use.results, _other_types))
    yield use._replace(results=(*use.results, "f32"))
    yield from (use._replace(regions=regions) for regions in _lists(use.regions, _other_regions))


def _other_regions(region):
    for arguments in (*_lists(region.arguments, _other_types), (*region.arguments, "f32")):
        yield region._replace(arguments=arguments)
    for ops in _lists(region.ops, _in_one_place):
        yield region._replace(ops=ops)


def _retyped(use, change):
    """A constant operand keeps its value only if it keeps its type."""
    operands = (x if change(x.type) == x.type else Operand(change(x.type)) for x in use.operands)
    regions = (
        region._replace(
            arguments=tuple(map(change, region.arguments)),
            ops=tuple(_retyped(op, change) for op in region.ops),
        )
        for region in use.regions
    )
    attributes = (
        (key, re.sub(r"(?<= : )tensor<.*|^\w+$", lambda found: change(found[0]), text))
        for key, text in use.attributes
    )
    results = tuple(map(change, use.results))
    return use._replace(
        operands=tuple(operands),
        attributes=tuple(attributes),
        results=results,
        regions=tuple(regions),
    )


def _types_in(use):
    return dict.fromkeys([*(operand.type for operand in use.operands), *use.results])


def _wherever_it_stands(use):
    """Most ops tie their types together, so that one change alone is rejected for that reason."""
    for old in _types_in(use):
        for new in _other_types(old):
            yield _retyped(use, lambda type_, old=old, new=new: new if type_ == old else type_)


def _with_other_dtypes(use):
    for old in dict.fromkeys(map(dtype_of, _types_in(use))):
        for new in DTYPES:
            yield _retyped(
                use, lambda t, a=old, b=new: _with_dtype(t, b) if dtype_of(t) == a else t
            )


def spoilt(use, chooser=None, count=0):
    """All, or as many as `count` of each of three sorts. The first is the largest, and gets twice."""
    found = []
    for sort, share in (_in_one_place, 2), (_wherever_it_stands, 1), (_with_other_dtypes, 1):
        others = [other for other in dict.fromkeys(sort(use)) if other != use]
        found += chooser.sample(others, min(share * count, len(others))) if chooser else others
    return [other for other in dict.fromkeys(found) if not _UNDECIDABLE.search(str(other))]
