"""Puts a failed test into words, with the op's real values."""

from __future__ import annotations

from typing import Any

from pdlpy.facts.contraction import Imitation, examine
from pdlpy.facts.layout import Layout
from pdlpy.facts.sizes.intervals import LARGEST, Size
from pdlpy.ir.attributes import Attribute, string_of
from pdlpy.ir.nodes import GENERIC_HINT, Op, Value
from pdlpy.matcher.evaluate import Environment, evaluate
from pdlpy.rules import build
from pdlpy.rules.functions import term as make
from pdlpy.rules.model import Rule, Test
from pdlpy.rules.printer import Printer
from pdlpy.rules.terms import EQUALITIES, ROOT, Term, Unproved, subterms
from pdlpy.source import shorten

_PROPERTIES = {
    "dtype": "the dtype",
    "rank": "the rank",
    "type": "the type",
    "types": "the types",
    "container": "the container",
    "name": "the name",
    "operand_count": "the number of operands",
    "result_count": "the number of results",
    "result_index": "the result number",
    "memory_space": "the memory space",
    "uses": "the number of uses",
    "op_uses": "the number of uses",
}
_SAME_THING = ("int", "float", "string", "as_type", "or_else")


def shown(value: Any) -> str:
    match value:
        case None:
            return "absent"
        case Unproved():
            return "unknown"
        case Size():
            return "dynamic"
        case bool():
            return str(value).lower()
        case Value() | Op():
            return value.name
        case Attribute() if value.text[0] == "#" and (case := string_of(value)):
            return case
        case tuple():
            return shorten(f"[{', '.join(map(shown, value))}]", 80)
    return shorten(str(value), 80)


class Reasons:
    def __init__(self, rule: Rule, env: Environment) -> None:
        self._printer = Printer(rule.bindings)
        self._env = env

    def _value(self, term: Term) -> Any:
        return evaluate(term, self._env)

    def reason(self, test: Test) -> str:
        ruled_out = (test.via or "").startswith("not ")
        if ruled_out and not test.term.late and self._value(test.term) is False:
            return f"{(test.via or '')[4:]}(...) holds, which the pattern rules out"
        return self._part(test.term)

    def _part(self, term: Term) -> str:
        return self._opaque(term) or self._plain(term) or self._fallback(term)

    def _alternatives(self, options: tuple[Term, ...]) -> str:
        wanted: dict[Term, list[str]] = {}
        others = []
        for option in options:
            if option.fn in EQUALITIES and option.args[1].constant:
                wanted.setdefault(option.args[0], []).append(shown(option.args[1].value))
            else:
                others.append(option)
        reasons = [
            f"{self._is(asked)}; the pattern needs {'one of ' * (len(all_) > 1)}{', '.join(all_)}"
            for asked, all_ in wanted.items()
        ]
        reasons += map(self._part, others[:4])
        return reasons[0] if len(reasons) == 1 else f"no alternative holds: ({') ('.join(reasons)})"

    def advice(self, test: Test) -> str | None:
        """What to change, where that can be told."""
        term = test.term
        if term.fn == "same" and term.args[0].fn == "layout":
            have, wanted = map(self._value, term.args)
            if isinstance(have, Layout):
                return _layout_advice(self._value(term.args[0].args[0]), have, wanted)
        if term.constant and term.from_parameter:
            option = term.args[0] if term.fn == "or" else term
            if option.fn in EQUALITIES and option.args[0].fn == "parameter":
                return f"try -D {option.args[0].args[0].value}={shown(option.args[1].value)}"
        if term.late or type(self._value(term)) is not Unproved:
            return None
        if not any(isinstance(self._value(one), Size) for one in subterms([term])):
            return None
        holder = self._env[ROOT].parent
        while holder is not None and not holder.kind.isolated:
            holder = holder.parent
        if holder is None or holder.kind.is_function:
            return "state it with util.assume.int"
        return f"state it with util.assume.int inside the {holder.name}; facts do not cross in"

    def _opaque(self, term: Term) -> str | None:
        if term.late:
            return None
        outcome = self._value(term)
        cause = (
            self._value(term.args[0]) if term.fn == "is_read" else getattr(outcome, "cause", None)
        )
        if isinstance(cause, Op):
            unknown = "so its operands and attributes are unknown"
            return f"{cause.name} is in a custom form that was not read, {unknown}; {GENERIC_HINT}"
        return f"only opaque ops state the type of {cause.name}; {GENERIC_HINT}" if cause else None

    def _plain(self, term: Term) -> str | None:
        if term.fn == "some_user":
            return (
                f"no user of {self._subject(term.args[1])} is the other op that the pattern needs"
            )
        if term.late:
            return None
        match term.fn, term.args:
            case "eq", (left, right) if left.fn == "mod" and right.constant and right.value == 0:
                divisor = shown(self._value(left.args[1]))
                return self._number(left.args[0], f"a multiple of {divisor}")
            case "le" | "lt" | "float_le" | "float_lt", (left, right):
                return self._bound(term.fn.endswith("lt"), left, right)
            case "same", (left, right) if left.fn in ("layout", "name") and right.constant:
                return self._op_kind(left, right.value)
            case "present", (found,) if found.fn == "layout":
                return self._op_kind(found, "a contraction")
            case fn, (left, right) if fn in EQUALITIES:
                return self._equality(left, right)
            case "or", options:
                return self._alternatives(options)
            case "and", parts:
                return self._part(next(part for part in parts if self._value(part) is not True))
            case "not", (inner,) if inner.fn == "or":
                failing = (build.negate(one) for one in inner.args if self._value(one) is not False)
                return self._part(next(failing))
            case "present", (found,) if found.fn == "attr":
                return (
                    f"{self._subject(found.args[0])} has no attribute {self._value(found.args[1])}"
                )
            case "present", (found,) if found.fn == "dim" and found.args[0].fn == "type":
                size = self._printer.text(term).removeprefix("static(").removesuffix(")")
                size = size if size.isidentifier() else self._subject(found)
                return f"{size} is not written as a number"
            case "not", (inner,) if inner.fn == "present" and inner.args[0].fn == "attr":
                op, key = inner.args[0].args
                return f"{self._subject(op)} already has the attribute {self._value(key)}"
            case "not", (inner,) if inner.fn in EQUALITIES and self._value(inner) is True:
                return f"{self._is(inner.args[0])}, which the pattern rules out"
        return None

    def _fallback(self, term: Term) -> str:
        names = self._printer.names
        parts = [one for one in subterms([term]) if not one.late]
        inputs = [
            one for one in parts if one.sort not in ("op", "value", "bool") and one is not term
        ]
        inputs = [one for one in inputs if one in names or one.fn in ("attr", "parameter")]
        if not inputs:
            inputs = [
                arg for arg in term.args if arg in parts and not arg.constant and arg.sort != "bool"
            ]
        values = ", ".join(self._is(one) for one in inputs[:4] if one.sort not in ("op", "value"))
        doubted = term in parts and type(self._value(term)) is Unproved
        verdict = "is not proved" if doubted else "is false"
        return f"`{shorten(self._printer.text(term), 120)}` {verdict}{values and f' ({values})'}"

    def _is(self, term: Term) -> str:
        return f"{self._subject(term)} is {shown(self._value(term))}"

    def _number(self, term: Term, wanted: str) -> str:
        value, subject = self._value(term), self._subject(term)
        if value is None and term.fn in _SAME_THING:
            term = term.args[0]
        if isinstance(value, int | float):
            return f"{subject} = {value} is not {wanted}"
        if isinstance(value, Size):
            return f"{subject} is dynamic, and nothing shows that it is {wanted}{_known(value)}"
        return f"{self._is(term)}; the pattern needs {wanted}"

    def _bound(self, strict: bool, low: Term, high: Term) -> str:
        subject, limit, at_least = (low, high, False) if high.constant else (high, low, True)
        bound = shown(limit.value) if limit.constant else self._subject(limit)
        if not limit.constant:
            bound += f" ({shown(self._value(limit))})"
        value = self._value(subject)
        if isinstance(value, int) and not strict and isinstance(self._value(limit), int):
            relation = "less" if at_least else "more"
            return f"{self._subject(subject)} = {value} is {relation} than {bound}"
        words = (("at most", "at least"), ("less than", "more than"))[strict][at_least]
        return self._number(subject, f"{words} {bound}")

    def _op_kind(self, asked: Term, wanted: Any) -> str:
        op_term = asked.args[0]
        op, have = self._value(op_term), self._value(asked)
        if isinstance(have, Layout):
            return f"layout is {have}; the pattern needs {wanted}"
        if asked.fn == "layout" and op is not None and op_term is ROOT:
            found = examine(op)
            why = f": {found.reason}" if isinstance(found, Imitation) else ""
            return f"this {op.name} is not a contraction{why}"
        wanted = "a contraction" if asked.fn == "layout" else wanted
        if op_term.fn != "definer":
            return f"{self._is(op_term)}; the pattern needs {wanted}"
        origin = f"comes from {op.name}" if op else "is a block argument"
        return f"{self._subject(op_term.args[0])} {origin}; the pattern needs it from {wanted}"

    def _equality(self, left: Term, right: Term) -> str:
        value, wanted = self._value(left), self._value(right)
        if not right.constant:
            if isinstance(value, Size) or isinstance(wanted, Size):
                return f"nothing shows that {self._subject(left)} equals {self._subject(right)}"
            return f"{self._is(left)}, but {self._is(right)}"
        if isinstance(value, Size):
            return self._number(left, shown(wanted))
        if value is None and left.fn in ("string", "int", "as_type"):
            left = left.args[0]
        return f"{self._is(left)}; the pattern needs {shown(wanted)}"

    def _subject(self, term: Term) -> str:
        if term in self._printer.names:
            return self._printer.names[term]
        args = term.args
        if term is ROOT:
            return "the op"
        if term.fn in _SAME_THING:
            return self._subject(args[0])
        if term.fn == "definer":
            op = self._value(term)
            return (
                f"the {op.name}"
                if isinstance(op, Op)
                else f"the op behind {self._subject(args[0])}"
            )
        if term.fn in ("operand", "result"):
            return f"{term.fn} {self._value(args[1])} of {self._subject(args[0])}"
        if term.fn == "attr":
            return f"the attribute {self._value(args[1])} of {self._subject(args[0])}"
        if term.fn == "operand_size":
            return (
                f"dimension {self._value(args[2])} of {self._subject(make('operand', *args[:2]))}"
            )
        if term.fn in (*_PROPERTIES, "size", "dim"):
            owner = args[0].args[0] if args[0].fn == "type" else args[0]
            part = _PROPERTIES.get(term.fn) or f"dimension {self._value(args[1])}"
            return f"{part} of {self._subject(owner)}"
        return shorten(self._printer.text(term), 80)


def _known(size: Size) -> str:
    facts = [f"at least {size.low}"] * (size.low > 0)
    facts += [f"at most {size.high}"] * (size.high < LARGEST // 2)
    facts += [f"a multiple of {size.step}"] * (size.step > 1)
    return f" (only that it is {', '.join(facts)})" if facts else ""


def _layout_advice(op: Op, have: Layout, wanted: Layout) -> str:
    changes = []
    for index, role in enumerate(("left input", "right input", "accumulator")):
        now, goal = have.spell(index), wanted.spell(index)
        if now == goal:
            continue
        type_ = op.operand_list[index].type
        sizes = dict(zip(now, type_.shape or ())) if type_ else {}
        steps = [f"drop {one} (size {sizes.get(one) or '?'})" for one in now if one not in goal]
        steps += [f"add {one}" for one in goal if one not in now]
        if [one for one in now if one in goal] != [one for one in goal if one in now]:
            steps.append("transpose")
        changes.append(f"the {role} from {now} to {goal}: {' and '.join(steps)}")
    return f"change {'; '.join(changes)}" if changes else f"order its loops as {wanted.letters}"
