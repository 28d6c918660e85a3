"""The `custom<...>` directives whose C++ pdlpy has an equal for."""

import inspect
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pdlpy.dialects.tablegen.records import UntranslatableError


def _index_list(values: str, static: str, *options: str) -> str | None:
    """The further arguments are `"{}"` for no types, and the brackets; or else not supported."""
    texts = [option.rpartition("::")[2] for option in options]
    if texts not in ([], ["{}"], ["{}", "Square"], ["{}", "Paren"]):
        return None
    return f"mixed({values}, {static}{', round' * ('Paren' in texts)})"


def _semi_function(argument: str, result: str, optional: str | None = None) -> str:
    full = f"functional-type({argument} -> {result})"
    return full if optional == "false" else f"{{{{ {full} || type({argument}) }}}}"


def _same_or_functional(*names: str) -> str:
    """StableHLO's: one type for all, or else a function type. The result's comes last."""
    full = f"functional-type({', '.join(names[:-1])} -> {names[-1]})"
    return f"{{{{ {full} || type({', '.join(names)}) }}}}"


def _template(text: str) -> Callable[..., str | None]:
    """`text` has <0>, <1> and so on for the arguments' names."""

    def translate(*arguments: str) -> str | None:
        words = text
        for position, argument in enumerate(arguments):
            words = words.replace(f"<{position}>", argument)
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


def _takes(function: Callable[..., object], arguments: Sequence[str]) -> bool:
    """If it does not, the directive is the user's own function of the same name."""
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        return False
    return True


def translate_custom(name: str, arguments: Sequence[str], dialect: str) -> str:
    """Each argument is a group's name, an attribute's key, or the text of a string."""
    custom, words = CUSTOM.get(name), None
    if custom and (not custom.dialects or dialect in custom.dialects.split()):
        words = custom.translate(*arguments) if _takes(custom.translate, arguments) else None
    if words is None:
        raise UntranslatableError(f"custom<{name}> is C++")
    return words
