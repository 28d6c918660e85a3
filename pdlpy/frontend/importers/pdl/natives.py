"""Calls the Python functions that stand in for a PDL file's native constraints and rewrites."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from pdlpy.frontend.importers.rule_ops import UnsupportedError
from pdlpy.ir.nodes import Op, Value
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.natives import Natives
from pdlpy.rules.sorts import ANY, ATTR, LIST, OP, TYPE, VALUE, Sort
from pdlpy.rules.terms import make_term

_SORTS = {"operation": OP, "attribute": ATTR, "type": TYPE, "value": VALUE}


def _sort(value: Value) -> Sort:
    spelt = str(value.type)
    element = next((sort for word, sort in _SORTS.items() if word in spelt), ANY)
    return element.list if "range" in spelt else element


def _returning(target: Callable[..., Any], results: Sequence[Value]) -> Callable[..., Any]:
    """A function with no return annotation must return what the pattern says it does."""
    signature = inspect.signature(target, eval_str=True)
    if not results or signature.return_annotation is not signature.empty:
        return target
    sort = _sort(results[0]) if len(results) == 1 else LIST
    kind: Any = sort.innermost.python_type or object

    def annotated(*arguments: Any) -> Any:
        return target(*arguments)

    stated = tuple[kind, ...] if sort.item else kind
    annotated.__signature__ = signature.replace(return_annotation=stated)  # type: ignore[attr-defined]
    return annotated


def native_call(op: Op, name: str, natives: Natives, arguments: Sequence[Term]) -> Term:
    constrains = op.name == "pdl.apply_native_constraint"

    def function(target: Callable[..., Any]) -> Any:
        only = {name: target}
        return (Natives(only, {}) if constrains else Natives({}, only)).function(name)

    target = (natives.constraints if constrains else natives.rewrites)[name]
    function(target)  # reports a signature that cannot be read
    return build.apply(function(_returning(target, op.results)), arguments)


def native_results(op: Op, call: Term) -> list[Term]:
    if len(op.results) == 1 and call.sort is not ANY:
        return [build.convert(call, _sort(op.results[0]))]
    if op.results and not call.sort.item:
        wanted = "a tuple" if op.results[1:] else _sort(op.results[0]).description
        raise UnsupportedError(op, f"annotate this native function as returning {wanted}")
    return [make_term(fn.AT, call, n, sort=_sort(value)) for n, value in enumerate(op.results)]


def missing_native(op: Op, name: str, argument: str) -> UnsupportedError:
    cure = f"pass it from Python, as load_patterns(..., {argument}={{{name!r}: function}})"
    if argument == "constraints" and name[:1].isupper():
        cure += "; or, if ODS defines it, give its dialect with --dialect"
    return UnsupportedError(op, f"the native function '{name}' is not built in ({cure})")
