"""Calls of kernels that the module lacks: those of a library file, and those of IREE's plugins.

Both start as a `func.call` with a mark. They become the ops that really make the call, and the plan
gets the symbols that those need. Such a symbol is copied as text, so no rule can see into it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Protocol

from pdlpy.analysis.kernel_library import Symbol, library_of, with_needs
from pdlpy.ir import drafts
from pdlpy.ir.attributes import Attribute, integers_of, items_of
from pdlpy.ir.literals.cursor import one_line
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.literals.spell import symbol, to_attribute
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.types import Type, extras_of, is_float, is_integer, signature_of
from pdlpy.rewrite import symbols
from pdlpy.rewrite.new_ops import known_types
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.plugin_executable import executable_for
from pdlpy.rewrite.refusal import RefusedError, named
from pdlpy.rules.builtins.symbols import CALL, CALLEE, LIBRARIES, PLUGIN


class Create(Protocol):
    def __call__(
        self,
        name: str,
        operands: Sequence[Value | Op],
        results: Sequence[Type | str] | None,
        attributes: Mapping[str, object] | None = None,
    ) -> Op: ...


def call(
    plan: Plan,
    create: Create,
    operands: Sequence[Value],
    results: Sequence[Type] | None,
    attributes: Mapping[str, Attribute],
) -> Op:
    """The last op that is made has the call's results."""
    rest = dict(attributes)
    libraries, counts, callee = rest.pop(LIBRARIES, None), rest.pop(PLUGIN, None), rest.get(CALLEE)
    if callee is None or callee.kind != "symbol":
        raise RefusedError(f"the new {CALL} needs a symbol such as @kernel as its {CALLEE}")
    if counts is not None:
        return _call_plugin(plan, create, callee.value, operands, results or (), counts)
    for text in (libraries and items_of(libraries)) or ():
        if function := library_of(text.value).get(callee.value):
            needed = list(with_needs(library_of(text.value), function.name))
            if symbols.name_of(plan.holder) in [one.name for one in needed]:
                raise RefusedError(f"{callee} would call itself")
            _bring_in(plan, needed)
            return _call_function(create, function, operands, results, rest)
    return create(CALL, operands, results, rest)


def _has(plan: Plan, wanted: Symbol) -> bool | None:
    """None if the name is free."""
    op = plan.function_named(wanted.name)
    if op is None:
        return None
    if isinstance(op, drafts.VerbatimOp):
        return op.text == wanted.text
    written = op.part.source.text[op.span.start : op.span.end] if op.span else ""
    return one_line(written) == one_line(wanted.text)


def _bring_in(plan: Plan, needed: Iterable[Symbol]) -> None:
    for wanted in needed:
        is_there = _has(plan, wanted)
        if other := is_there is False and plan.function_named(wanted.name):
            raise RefusedError(f"@{wanted.name} is {named(other)}, and not that of the library")
        if not is_there:
            needs = list(map(symbol, wanted.needs))  # so that those count as used
            known = {symbols.NAME_KEY: wanted.name, symbols.TYPE_KEY: wanted.type, "needs": needs}
            entries = {key: to_attribute(value) for key, value in known.items() if value}
            plan.functions.append(
                drafts.verbatim_op(wanted.op_name, plan.holder, wanted.text, entries)
            )


def _call_function(
    create: Create,
    function: Symbol,
    operands: Sequence[Value],
    results: Sequence[Type] | None,
    attributes: Mapping[str, Attribute],
) -> Op:
    """A function on tensors of any size takes those of one size, through casts."""
    if function.type is None or function.op_name not in ("func.func", "util.func"):
        raise RefusedError(f"@{function.name} is a {function.op_name}, which cannot be called")
    inputs, outputs = signature_of(function.type)
    arguments: list[Value | Op] = list(operands)
    for index, (given, taken) in enumerate(zip(known_types(operands), inputs)):
        if _only_forgets_sizes(given, taken):
            arguments[index] = create("tensor.cast", [operands[index]], [taken])
    name = function.op_name.replace(".func", ".call")
    if (
        results
        and len(results) == len(outputs) == 1
        and _only_forgets_sizes(results[0], outputs[0])
    ):
        return create("tensor.cast", [create(name, arguments, outputs, attributes)], results)
    return create(name, arguments, outputs if results is None else results, attributes)


def _only_forgets_sizes(exact: Type, loose: Type) -> bool:
    if (
        exact == loose
        or not (_is_tensor(exact) and _is_tensor(loose))
        or exact.dtype != loose.dtype
    ):
        return False
    given, taken = exact.shape or (), loose.shape or ()
    return len(given) == len(taken) and all(one in (None, size) for size, one in zip(given, taken))


def _is_tensor(type_: Type) -> bool:
    """A ranked one, with no encoding."""
    return type_.container == "tensor" and type_.shape is not None and not any(extras_of(type_))


def _call_plugin(
    plan: Plan,
    create: Create,
    name: str,
    operands: Sequence[Value],
    results: Sequence[Type],
    counts: Attribute,
) -> Op:
    """The operands are those before the results in the C function, those after, and the sizes."""
    numbers = integers_of(counts) or ()
    before, after = numbers if len(numbers) == 2 else (-1, -1)
    if min(before, after) < 0 or before + after > len(operands):
        raise RefusedError(f"{PLUGIN} must count the operands before and after the results")
    arguments, sizes = operands[: before + after], _dynamic(operands[before + after :], results)
    types = known_types(arguments)
    for type_ in (*types, *results):
        is_number = (is_float(type_) or is_integer(type_)) and type_.text != "index"
        if not (_is_tensor(type_) or (is_number and type_ not in results)):
            raise RefusedError(f"a plugin takes tensors and numbers and gives tensors, not {type_}")
    names = (executable_for(name, types[:before], results, types[before:], n) for n in count())
    executable, entry = next(one for one in names if _has(plan, one[0]) is not False)
    _bring_in(plan, [executable])
    own_sizes = [
        _size(create, value, dim)
        for value, type_ in zip(arguments, types)
        for dim, size in enumerate(type_.shape or ())
        if size is None
    ]
    given: list[Value] = [*arguments, *own_sizes, *sizes]
    segments = f"array<i32: 0, {len(given)}, {len(own_sizes)}, {len(sizes)}>"
    attributes = {
        "entry_points": parse_attribute(f"[{symbol(executable.name)}::{symbol(entry)}]"),
        "operandSegmentSizes": parse_attribute(segments),
    }
    return create("flow.dispatch", [*given, *own_sizes, *sizes], results, attributes)


def _size(create: Create, tensor: Value, dim: int) -> Value:
    index = create("arith.constant", [], ["index"], {"value": parse_attribute(f"{dim} : index")})
    return create("tensor.dim", [tensor, index], ["index"]).results[0]


def _dynamic(sizes: Sequence[Value], results: Sequence[Type]) -> Sequence[Value]:
    """A rule gives all the sizes of the results, or just the dynamic ones."""
    written = [size for type_ in results for size in type_.shape or ()]
    if any(str(type_) != "index" for type_ in known_types(sizes)):
        raise RefusedError("the sizes of a plugin's results must be of type index")
    if len(sizes) == len(written):
        return [value for value, size in zip(sizes, written) if size is None]
    if len(sizes) != written.count(None):
        needed = f"{written.count(None)} dynamic sizes"
        raise RefusedError(f"the plugin's results have {needed}, and the rule gives {len(sizes)}")
    return sizes
