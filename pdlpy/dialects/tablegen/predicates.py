"""Translates the C++ conditions of ODS's type and attribute constraints into pdlpy's.

ODS builds them from a few dozen idioms. Any other code becomes `unknown`.
"""

import re
from collections.abc import Iterable

from pdlpy.dialects.tablegen.records import Record, Records, dialect_of, squeezed

UNKNOWN, ANY = "unknown", "any"

_SHAPED = "tensor | memref | vector"
_FLOATS = {
    "BFloat16Type": "bf16",
    "FloatTF32Type": "tf32",
    **{f"Float{bits}Type": f"f{bits}" for bits in (16, 32, 64, 80, 128)},
}
_CLASSES = {
    **_FLOATS,
    "Type": ANY,
    "Attribute": ANY,
    "IndexType": "index",
    "NoneType": "none",
    "IntegerType": "integer",
    "FloatType": "float",
    "ComplexType": "complex",
    "FunctionType": "function",
    "TupleType": "tuple",
    "ShapedType": _SHAPED,
    "TensorType": "tensor",
    "RankedTensorType": "tensor & ranked",
    "UnrankedTensorType": "tensor & not ranked",
    "BaseMemRefType": "memref",
    "MemRefType": "memref & ranked",
    "UnrankedMemRefType": "memref & not ranked",
    "VectorType": "vector",
    "FixedVectorType": "vector & not scalable",
    "ScalableVectorType": "scalable",
    "quant::QuantizedType": "!quant.uniform<...> | !quant.any<...> | !quant.calibrated<...>",
    "quant::UniformQuantizedType": "!quant.uniform<...> & quantized & not per_axis",
    "quant::UniformQuantizedPerAxisType": "!quant.uniform<...> & per_axis",
    "BoolAttr": "integer_attr & typed(i1)",
    "IntegerAttr": "integer_attr",
    "FloatAttr": "float_attr",
    "StringAttr": "string_attr",
    "UnitAttr": "unit_attr",
    "TypeAttr": "type_attr",
    "TypedAttr": "typed(any) | string_attr",
    "ArrayAttr": "array_attr",
    "DictionaryAttr": "dictionary_attr",
    "SymbolRefAttr": "symbol_attr",
    "FlatSymbolRefAttr": "symbol_attr & depth(1)",
    "AffineMapAttr": "affine_map_attr",
    "IntegerSetAttr": "affine_set_attr",
    "ElementsAttr": "elements_attr",
    "DenseElementsAttr": "dense_attr",
    "DenseIntElementsAttr": "dense_attr & typed(of(integer | index))",
    "DenseFPElementsAttr": "dense_attr & typed(of(float))",
    "DenseArrayAttr": "dense_array_attr",
    "DenseBoolArrayAttr": "dense_array_attr & typed(i1)",
    **{
        f"Dense{element.upper()}ArrayAttr": f"dense_array_attr & typed({element})"
        for element in ("i8", "i16", "i32", "i64", "f32", "f64")
    },
}
_NUMBERS = r"(?:ArrayRef<\w+>\()?\{([-\d,]+)\}\)?"
_COMPARED = r"(==|!=|>=|<=|>|<)\(?(-?\d+)\)?"
_MEASURES = {
    "getRank": "rank",
    "getNumElements": "elements",
    "getIntOrFloatBitWidth": "width",
    "getWidth": "width",
    "getInt": "value",
    "size": "count",
}
_MEASURE = rf"\.({'|'.join(_MEASURES)})\(\)"
# A call on the subject, and the condition that it stands for.
_CALLS = {
    "": ANY,
    r"\.isSignlessInteger\((\d+)\)": r"i\1",
    r"\.isSignedInteger\((\d+)\)": r"si\1",
    r"\.isUnsignedInteger\((\d+)\)": r"ui\1",
    r"\.isInteger\((\d+)\)": r"integer & width(\1)",
    r"\.isSignlessInteger\(\)": "signless",
    r"\.isSignedInteger\(\)": "signed",
    r"\.isUnsignedInteger\(\)": "unsigned",
    r"\.isInteger\(\)": "integer",
    r"\.isIndex\(\)": "index",
    r"\.isIntOrIndex\(\)": "integer | index",
    r"\.isIntOrFloat\(\)": "integer | float",
    r"\.isIntOrIndexOrFloat\(\)": "integer | index | float",
    r"\.isSignlessIntOrIndex\(\)": "signless | index",
    r"\.isSignlessIntOrFloat\(\)": "signless | float",
    r"\.isSignlessIntOrIndexOrFloat\(\)": "signless | index | float",
    r"\.isF(\d+)\(\)": r"f\1",
    r"\.isBF16\(\)": "bf16",
    r"\.isTF32\(\)": "tf32",
    r"\.hasRank\(\)": "ranked",
    r"\.hasStaticShape\(\)": "static",
    r"\.isStrided\(\)": "strided",
    r"\.getStorageTypeIntegralWidth\(\)==(\d+)": r"storage(width(\1))",
    r"\.isScalable\(\)": "scalable",
    r"\.hasTrait<ValueSemantics>\(\)": "tensor | vector",
    r"\.getValue\(\)\.isNegative\(\)": "value(<=-1)",
    r"\.getValue\(\)\.isStrictlyPositive\(\)": "value(>=1)",
    r"\.getValue\(\)\.isPowerOf2\(\)": "value(power_of_two)",
    r"\.getShape\(\)==ArrayRef<\w+>\(\{(\d+)\}\)": r"rank(1) & sizes(\1)",
}
_STEPS = {".getType()": "typed", ".getElementType()": "of", ".getValue()": "value"}
_CAST = re.compile(r"(?:dyn_)?cast<([\w:]+)>\(\$((?:\.\w+\(\))*)\)")


def top_level(text: str, separator: str) -> list[str]:
    """The pieces between the separators that stand outside brackets."""
    pieces, start, depth = [], 0, 0
    for at, character in enumerate(text):
        depth += (character in "({") - (character in ")}")
        if not depth and at >= start and text.startswith(separator, at):
            pieces.append(text[start:at])
            start = at + len(separator)
    return [*pieces, text[start:]]


def _enclosed(condition: str, *signs: str) -> str:
    return f"({condition})" if any(top_level(condition, sign)[1:] for sign in signs) else condition


def either(conditions: Iterable[str]) -> str:
    parts = dict.fromkeys(part for condition in conditions for part in top_level(condition, " | "))
    return ANY if ANY in parts else " | ".join(parts) or f"not {ANY}"


def both(conditions: Iterable[str]) -> str:
    listed = [condition for condition in conditions if condition != ANY]
    if len(listed) == 1:
        return listed[0]
    parts = (part for condition in listed for part in top_level(_enclosed(condition, " | "), " & "))
    return " & ".join(dict.fromkeys(parts)) or ANY


def _negated(condition: str) -> str:
    return condition if condition == UNKNOWN else f"not {_enclosed(condition, ' | ', ' & ')}"


def _about(part: str, condition: str) -> str:
    return condition if condition in (ANY, UNKNOWN) else f"{part}({condition})"


def condition_of(constraint: Record) -> str:
    predicate = constraint.get("predicate")
    return _predicate(predicate) if predicate else ANY


def _predicate(predicate: Record) -> str:
    if predicate.is_a("CPred"):
        return _code(_about_subject(predicate.text("predExpr")), predicate.records)
    children = [_predicate(child) for child in predicate.all("children")]
    if predicate.is_a("And"):
        return both(children)
    if predicate.is_a("Or"):
        return either(children)
    if predicate.is_a("Neg"):
        return _negated(children[0])
    if predicate.is_a("Concat"):
        return _inside_lambda(predicate, children[0])
    if predicate.is_a("SubstLeaves") and predicate.text("pattern") == "$_self":
        subject = _about_subject(predicate.text("replacement"))
        # A bare name is a lambda's parameter. The Concat around it says what it stands for.
        return children[0] if subject.isidentifier() else _along(subject, children[0])
    return UNKNOWN


def _inside_lambda(concat: Record, condition: str) -> str:
    before, after = (_about_subject(concat.text(field)) for field in ("prefix", "suffix"))
    if before == "[](TypeelementType){return" and after == ";}($.getElementType())":
        return _about("of", condition)
    if before == "all_of($,[&](Attributeattr){returnattr&&(" and after == ");})":
        return _about("items", condition)
    return UNKNOWN


def _about_subject(code: str) -> str:
    """With `$` for the subject, and without casts to MLIR's own classes."""

    def uncast(found: re.Match[str]) -> str:
        # A dialect's own type can have a `getElementType` too, of which pdlpy knows nothing.
        return f"${found[2]}" if found[1] in _CLASSES else f"foreign({found[2]})"

    code = squeezed(code).replace("$_self", "$")
    while _CAST.search(code):
        code = _CAST.sub(uncast, code)
    return code


def _along(subject: str, condition: str) -> str:
    """A condition on `$.getType().getElementType()`, say, as one on `$`."""
    for call, part in _STEPS.items():
        if subject.endswith(call):
            return _along(subject.removesuffix(call), _about(part, condition))
    return condition if subject == "$" else UNKNOWN


def _code(code: str, records: Records) -> str:
    for sign, combine in ("||", either), ("&&", both):
        if len(pieces := top_level(code, sign)) > 1:
            return combine(_code(piece, records) for piece in pieces)
    if code.startswith("!"):
        return _negated(_code(code[1:], records))
    if code.startswith("(") and code.endswith(")") and top_level(code, ")") == [code[:-1], ""]:
        return _code(code[1:-1], records)
    return {"true": ANY, "false": f"not {ANY}"}.get(code) or _test(code, records)


def _test(code: str, records: Records) -> str:
    if found := re.fullmatch(r"isa<([\w:,]+)>\((.*)\)", code):
        classes = (_class(name, records) for name in found[1].split(","))
        return _along(found[2], either(classes))
    if found := re.fullmatch(rf"is_contained\({_NUMBERS},(.*){_MEASURE}\)", code):
        return _along(found[2], f"{_MEASURES[found[3]]}({either(found[1].split(','))})")
    if found := re.fullmatch(rf"(.*){_MEASURE}{_COMPARED}", code):
        return _along(found[1], f"{_MEASURES[found[2]]}({_comparison(found[3], found[4])})")
    each = rf"all_of\((.*)\.(getShape|asArrayRef)\(\),\[&?\]\(autov\)\{{returnv{_COMPARED};\}}\)"
    if found := re.fullmatch(each, code):
        comparison = _comparison(found[3], found[4])
        is_shape = found[2] == "getShape"
        return _along(
            found[1], f"sizes({comparison})" if is_shape else f"items(value({comparison}))"
        )
    for call, condition in _CALLS.items():
        if found := re.fullmatch(rf"(?:\$(?:\.\w+\(\))*?)(?P<call>){call}", code):
            inner = re.sub(rf"\A{call}\Z", condition, code[found.start("call") :])
            if call or code == "$":
                return _along(code[: found.start("call")], inner)
    return UNKNOWN


def _comparison(sign: str, digits: str) -> str:
    number = int(digits)
    usual = {"==": "", "!=": "not ", ">": ">=", "<": "<="}.get(sign, sign)
    return f"{usual}{number + {'>': 1, '<': -1}.get(sign, 0)}"


def _class(name: str, records: Records) -> str:
    if name in _CLASSES:
        return _CLASSES[name]
    if small_float := re.fullmatch(r"Float([468]E\d\w+)Type", name):
        return f"f{small_float[1]}"
    found = records.of_cpp_class(name, "AttrOrTypeDef")
    if found is None or not found.text("mnemonic") or dialect_of(found) == "builtin":
        return UNKNOWN
    full = f"{dialect_of(found)}.{found.text('mnemonic')}"
    if found.is_a("AttrDef"):
        return f"#{full}<...>"
    return f"!{full}<...>" if found.count("parameters") else f"!{full}"
