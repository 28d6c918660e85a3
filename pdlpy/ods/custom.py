"""The `custom<...>` directives whose C++ pdlpy has an equal for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pdlpy.ods.members import Member
from pdlpy.ods.records import UntranslatableError


class Argument(NamedTuple):
    """A group, an attribute's key, or the text of a string. `is_type` is for `type($name)`."""

    name: str
    member: Member | None
    is_type: bool = False


def _index_list(values: Argument, static: Argument, *options: Argument) -> str | None:
    """The further arguments are `"{}"` for no types, and the brackets; or else not supported."""
    texts = [option.name.rpartition("::")[2] for option in options]
    if texts not in ([], ["{}"], ["{}", "Square"], ["{}", "Paren"]):
        return None
    return f"mixed({values.name}, {static.name}{', round' * ('Paren' in texts)})"


def _semi_function(argument: Argument, result: Argument, optional: Argument | None = None) -> str:
    full = f"functional-type({argument.name} -> {result.name})"
    is_required = optional is not None and optional.name == "false"
    return full if is_required else f"{{{{ {full} || type({argument.name}) }}}}"


def _same_or_functional(*types: Argument) -> str:
    """StableHLO's: one type for all, or else a function type. The result's comes last."""
    names = [one.name for one in types]
    full = f"functional-type({', '.join(names[:-1])} -> {names[-1]})"
    return f"{{{{ {full} || type({', '.join(names)}) }}}}"


def _template(text: str) -> Callable[..., str | None]:
    """`text` has <0>, <1> and so on for the arguments' names."""

    def translate(*arguments: Argument) -> str | None:
        words = text
        for position, argument in enumerate(arguments):
            words = words.replace(f"<{position}>", argument.name)
        return None if f"<{len(arguments)}>" in words else words

    return translate


class Custom(NamedTuple):
    """A name means something only in the C++ beside it, so most count only in some dialects."""

    translate: Callable[..., str | None]
    dialects: str = ""  # any, for those of MLIR's own library


_HLO = "stablehlo chlo mhlo"
_IREE = "util flow stream hal vm iree_codegen iree_gpu iree_linalg_ext iree_tensor_ext"
CUSTOM = {
    "DynamicIndexList": Custom(_index_list),
    "DimensionList": Custom(_template("dimensions(<0>)")),
    "SemiFunctionType": Custom(_semi_function),
    "OptionalDynamicIndexList": Custom(_template("[[ mixed(<0>, <1>) ]]"), "xegpu"),
    "AsyncDependencies": Custom(
        _template("[[ async implied(<0>, !gpu.async.token) ]] [[ [ %<1>* ] ]]"), "gpu"
    ),
    "MNKDimensionList": Custom(_template("$<0> x $<1> x $<2>"), "amdgpu"),
    "SingleBlockRegion": Custom(_template("[[ region ]]"), "irdl"),
    "SwitchCases": Custom(_template("case-regions(<0>)"), "scf emitc"),
    "SwitchOpCases": Custom(
        _template("case-branches(<2>, <6>, <4>, case_operand_segments, <0>)"), "cf"
    ),
    "TransformMatchDims": Custom(
        _template(
            "{{ all $<2> set(<0>, array<i64>) || except $<1> ( integers(<0>) ) || integers(<0>) }}"
        ),
        "transform",
    ),
    "SymbolVisibility": Custom(_template("[[ $<0>:string ]]"), _IREE),
    "SameOperandsAndResultType": Custom(_same_or_functional, _HLO),
    "PairwiseOpType": Custom(_template("types(<0>, <1>)"), _HLO),
}


def translate_custom(name: str, arguments: Sequence[Argument], dialect: str) -> str:
    custom, words = CUSTOM.get(name), None
    if custom and (not custom.dialects or dialect in custom.dialects.split()):
        try:
            words = custom.translate(*arguments)
        except TypeError:  # the user's own function of that name, with other arguments
            words = None
    if words is None:
        raise UntranslatableError(f"custom<{name}> is C++")
    return words
