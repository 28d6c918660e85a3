"""What stands between the angle brackets of `#dialect.name<...>` and `!dialect.name<...>`."""

import re
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import NamedTuple

from pdlpy.ir.attributes import Attribute, Contents, item_at, string_of
from pdlpy.ir.literals.cursor import (
    CLOSER,
    QUOTED,
    STRING,
    WORD,
    Cursor,
    LimitError,
    MalformedError,
)
from pdlpy.ir.types import Type

Parse = Callable[[str], Attribute]

# These dialects parse their parameters as values, and take `key = value` pairs in any order. Any
# other might not, so its parameters are compared as they are written.
_BY_VALUE = {
    *("affine", "amdgpu", "arith", "complex", "gpu", "linalg", "llvm", "memref", "nvgpu", "nvvm"),
    *("rocdl", "spirv", "tosa", "transform", "vector", "quant"),
    *("stablehlo", "chlo", "torch"),
    *("flow", "hal", "stream", "util", "vm", "rocm", "iree_codegen", "iree_cpu", "iree_encoding"),
    *("iree_gpu", "iree_linalg_ext", "iree_tensor_ext", "iree_vector_ext"),
}
_NAME = re.compile(r"[#!][\w$.-]++")
_UNPRETTY = re.compile(r"([#!]\w++)< ?(\w++) ?(?:<(.*)>|(.*))>")
_KEY = re.compile(r"([^\W\d][\w$.]*+) ?=(?!=)")
_FLOAT = re.compile(rf"({STRING})|(?<![\w.])\d++\.\d*+(?:[eE][-+]?\d++)?(?![\w.])")
_OTHER_TOKEN = re.compile(r"->|\S")


class FlagNames(NamedTuple):
    """The flags of a set in the order that MLIR prints them, and its word for all of them."""

    flags: tuple[str, ...]
    everything: str | None = None


_FAST = FlagNames(("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"), "fast")
_LLVM_FAST = FlagNames(("nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"), "fast")
_OVERFLOW = FlagNames(("nsw", "nuw"))
FLAG_SETS = {
    "arith.fastmath": _FAST,
    "arith.overflow": _OVERFLOW,
    "llvm.fastmath": _LLVM_FAST,
    "llvm.overflow": _OVERFLOW,
}


class AttributeParameter(NamedTuple):
    key: str | None
    value: Attribute


def dialect_contents(text: str, type_: Type | None, parse: Parse) -> Contents:
    # MLIR versions differ in whether they print `#gpu<kind add>` or `#gpu.kind<add>`.
    if found := _UNPRETTY.fullmatch(text):
        text = f"{found[1]}.{found[2]}<{found[3] or found[4] or ''}>"
    if text.startswith("#stablehlo."):
        text = with_every_field(text)
    is_flag_set = text[1:].partition("<")[0].rstrip() in FLAG_SETS
    return (FlagSet if is_flag_set else Parameters)(text, type_, parse)


def lenient(text: str, parse: Parse) -> Attribute:
    """A dialect can put anything between its brackets. What is no attribute stays text."""
    try:
        return parse(text)
    except LimitError:
        raise
    except MalformedError:
        plain = _FLOAT.sub(lambda found: found[1] or repr(float(found[0])), text)
        return Attribute(text, "other", Contents(plain))


class Parameters(Contents):
    """Dialects choose their own syntax, so this takes `key = value` wherever it stands."""

    def __init__(self, text: str, type_: Type | None, parse: Parse) -> None:
        super().__init__(text, type_)
        self._parse = parse

    def mnemonic(self) -> str | None:
        found = _NAME.match(self.text)
        return found.group()[1:] if found else None

    @cached_property
    def canonical(self) -> Hashable:
        name = self.mnemonic() or ""
        if name.partition(".")[0] not in _BY_VALUE:
            return self.squeezed.removesuffix("<>")
        keys = [parameter.key for parameter in self._parameters[len(self._listed) :]]
        pairs_come_last_and_once = None not in keys and len(set(keys)) == len(keys)
        if pairs_come_last_and_once:
            return name, self._listed, frozenset(self._parameters[len(self._listed) :])
        return name, self._parameters

    def get(self, key: str | int) -> Attribute | None:
        if isinstance(key, int):
            return item_at(self._listed, key)
        named = [parameter.value for parameter in self._parameters if parameter.key == key]
        inner = (attribute.get(key) for attribute in self._listed if attribute.kind == "dictionary")
        return named[-1] if named else next(filter(None, inner), None)

    def word(self) -> str | None:
        is_enum = self.text.startswith("#") and len(self._listed) == 1
        return string_of(self._listed[0]) if is_enum else None

    @cached_property
    def _listed(self) -> tuple[Attribute, ...]:
        return tuple(parameter.value for parameter in self._parameters if parameter.key is None)

    @cached_property
    def _parameters(self) -> tuple[AttributeParameter, ...]:
        if "<" not in self.text:
            return ()
        cursor = Cursor(Cursor(self.text[self.text.index("<") :]).brackets()[1:-1])
        found = []
        while not cursor.done:
            key = cursor.take(_KEY)
            if text := _next_value(cursor):
                found.append(
                    AttributeParameter(key and key.rstrip("= "), lenient(text, self._parse))
                )
            cursor.accept(",")
        return tuple(found)


def _next_value(cursor: Cursor) -> str:
    """The text up to the next comma or the next `key =`."""
    start = cursor.pos
    while not (cursor.done or cursor.at(",")):
        if cursor.pos > start and _KEY.match(cursor.text, cursor.pos):
            break
        if cursor.at(tuple(CLOSER)) and not cursor.at("<="):
            cursor.brackets()
        else:
            _ = cursor.take(QUOTED) or cursor.take(WORD) or cursor.take(_OTHER_TOKEN)
    return cursor.text[start : cursor.last]


class FlagSet(Parameters):
    """Flags such as `#arith.overflow<nuw, nsw>`, in which order and repetition mean nothing."""

    @cached_property
    def _flags(self) -> tuple[str, ...]:
        """Each flag that is set. If all are, the word for that comes last."""
        known, everything = FLAG_SETS[self.mnemonic() or ""]
        written = set(WORD.findall(self.text, self.text.find("<"))) - {"none"}
        if everything and (everything in written or written.issuperset(known)):
            return (*known, everything)
        return (*(flag for flag in known if flag in written), *sorted(written.difference(known)))

    @cached_property
    def _listed(self) -> tuple[Attribute, ...]:
        return tuple(lenient(word, self._parse) for word in self.word().split(", "))

    @cached_property
    def canonical(self) -> Hashable:
        return self.mnemonic(), self._flags

    def items(self) -> tuple[Attribute, ...]:
        return tuple(lenient(flag, self._parse) for flag in self._flags)

    def word(self) -> str:
        everything = FLAG_SETS[self.mnemonic() or ""].everything
        if everything in self._flags:
            return self._flags[-1]
        return ", ".join(self._flags) or "none"


_PAIRED = ("batching_dimensions", "contracting_dimensions")
_DEFAULTS = {
    "dot": {f"{side}_{name}": "[]" for name in _PAIRED for side in ("lhs", "rhs")},
    "gather": {
        **dict.fromkeys(("offset_dims", "collapsed_slice_dims", "start_index_map"), "[]"),
        **dict.fromkeys(("operand_batching_dims", "start_indices_batching_dims"), "[]"),
        "index_vector_dim": "0",
    },
    "scatter": {
        **dict.fromkeys(("update_window_dims", "inserted_window_dims"), "[]"),
        **dict.fromkeys(("input_batching_dims", "scatter_indices_batching_dims"), "[]"),
        "scatter_dims_to_operand_dims": "[]",
        "index_vector_dim": "0",
    },
    "conv": {
        **{f"{part}_spatial_dimensions": "[]" for part in ("input", "kernel", "output")},
        **{f"{x}_{y}_dimension": "0" for x in ("input", "output") for y in ("batch", "feature")},
        **{f"kernel_{part}_feature_dimension": "0" for part in ("input", "output")},
    },
}
_LETTERS = {"b": "batch", "f": "feature", "i": "input_feature", "o": "output_feature"}
_ATTRIBUTE = re.compile(r"#stablehlo\.(\w+) ?< ?(?:raw )?(.*?)[, ]*>")
_LAYOUTS = re.compile(r"\[([^\]]*)\] ?x ?\[([^\]]*)\] ?-> ?\[([^\]]*)\]")


def with_every_field(text: str) -> str:
    """So that a rule can ask for any field, and two spellings of one value are equal."""
    found = _ATTRIBUTE.fullmatch(text)
    if found is None or found[1] not in _DEFAULTS:
        return text
    name, inside = found.groups()
    if layouts := _LAYOUTS.fullmatch(inside):
        inside = ", ".join(map(_fields_of_layout, ("input", "kernel", "output"), layouts.groups()))
    written = set(re.findall(r"\w+", inside))
    missing = [f"{key} = {value}" for key, value in _DEFAULTS[name].items() if key not in written]
    return f"#stablehlo.{name}<{', '.join(filter(None, [inside, *missing]))}>"


def _fields_of_layout(part: str, layout: str) -> str:
    """`b, 0, 1, f`: the letters' positions, and those of the spatial dimensions in their order."""
    items = [item.strip() for item in layout.split(",")]
    named = ((at, _LETTERS[item]) for at, item in enumerate(items) if item in _LETTERS)
    fields = [f"{part}_{name}_dimension = {at}" for at, name in named]
    spatial = sorted((len(item), item, at) for at, item in enumerate(items) if item.isdecimal())
    return ", ".join([*fields, f"{part}_spatial_dimensions = {[at for *_, at in spatial]}"])
