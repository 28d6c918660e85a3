"""Puts a failed test into words, with the op's real values."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from pdlpy.analysis.canonical_body.notation import Outline
from pdlpy.analysis.canonical_body.tracing import Untraced, trace
from pdlpy.analysis.sizes.intervals import Size
from pdlpy.dialects.registry import definition_of
from pdlpy.ir.attributes import Attribute, number_of
from pdlpy.ir.nodes import GENERIC_HINT, Op
from pdlpy.matcher.compiler import evaluate
from pdlpy.matcher.environment import Environment
from pdlpy.matcher.requirements import known, shown, worded
from pdlpy.matcher.tree import question
from pdlpy.reports.bodies import Bodies
from pdlpy.rules import build, numbers
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.blocks import is_in_a_region
from pdlpy.rules.builtins.lists import item
from pdlpy.rules.meanings import meaning_asked, wording
from pdlpy.rules.meanings.nest import Nest
from pdlpy.rules.meanings.regrouping import is_layout_size
from pdlpy.rules.model import Term, Unproved
from pdlpy.rules.printer import Prose, converted_from, wording_of
from pdlpy.rules.rule import Rule, Test
from pdlpy.rules.sorts import BOOL, OP, VALUE
from pdlpy.rules.terms import ROOT, subterms
from pdlpy.source import shorten


class _Definer(NamedTuple):
    """A test that an operand comes from an op of this name."""

    user: Term
    position: int
    name: str


def _wanted_definer(test: Term) -> _Definer | None:
    match question(test):
        case Term(builtin=fn.NAME, args=(Term(builtin=fn.DEFINER, args=(value,)),)), str(name):
            if value.builtin is fn.OPERAND and value.args[1].constant:
                return _Definer(value.args[0], value.args[1].value, name)
    return None


def _wanted_definers(rule: Rule, user: Term) -> list[_Definer]:
    wanted = (_wanted_definer(test.term) for test in rule.tests)
    return [definer for definer in wanted if definer and definer.user is user]


class Reasons:
    """Knows the usual shapes of a test, such as `M % 64 == 0`. For others it prints the test."""

    def __init__(self, rule: Rule, env: Environment, others: Iterable[Rule] = ()) -> None:
        """Among the `others` are the rules that `commutative` has made of the same pattern."""
        self._rule, self._others = rule, others
        self._printer = Prose(rule.bindings, rule.variable_names)
        self._tests = [test.term for test in rule.tests]
        self._env = env

    def _value(self, term: Term) -> Any:
        return evaluate(term, self._env)

    def reason(self, test: Test) -> str:
        if test.reason and not test.is_gate:
            return worded(test.reason, self._env)
        ruled_out = (test.via or "").startswith("not ")
        if ruled_out and not test.term.late and self._value(test.term) is False:
            return f"{(test.via or '')[4:]}(...) holds, which the pattern rules out"
        return self._part(test.term)

    def _part(self, term: Term) -> str:
        term = self._in_its_kind(term)
        inner = term.args[0] if term.builtin is fn.NOT else term
        if inner.builtin in (fn.AND, fn.OR):  # each of its parts has its own place
            return self._anywhere(term)
        bodies = Bodies(self._value, self._subject, term)
        return bodies.reason() or bodies.place() + self._anywhere(term)

    def _anywhere(self, term: Term) -> str:
        return (
            self._opaque(term)
            or self._whole_list(term)
            or self._plain(term)
            or self._fallback(term)
        )

    def _whole_list(self, term: Term) -> str | None:
        """`xs == [1, 2]` is a test for each item, but its author thinks of one."""
        items = _list_asked(build.conjuncts(term)[0])
        if items is None or term.late:
            return None
        parts = [test for test in self._tests if _list_asked(test) is items]
        wanted = build.numbers_wanted(items, parts if term in parts else build.conjuncts(term))
        return f"{self._is(items)}; the pattern needs {shown(wanted)}" if wanted else None

    def _alternatives(self, options: tuple[Term, ...]) -> str:
        wanted: dict[Term, list[str]] = {}
        others = []
        for option in options:
            if option.builtin in fn.EQUALITIES and option.args[1].constant:
                wanted.setdefault(option.args[0], []).append(shown(option.args[1].value))
            else:
                others.append(option)
        reasons = [
            f"{self._is(asked)}; the pattern needs {'one of ' * (len(all_) > 1)}{', '.join(all_)}"
            for asked, all_ in wanted.items()
        ]
        reasons += dict.fromkeys(map(self._part, self._nearest(others)[:4]))
        return reasons[0] if len(reasons) == 1 else f"no alternative holds: ({') ('.join(reasons)})"

    def _nearest(self, options: list[Term]) -> list[Term]:
        """Of several bodies, only those that fail the fewest tests are worth telling."""
        if not all(is_in_a_region(option) and not option.late for option in options):
            return options
        failures = {
            option: sum(self._value(part) is not True for part in build.conjuncts(option))
            for option in options
        }
        return [option for option in options if failures[option] == min(failures.values())]

    def advice(self, test: Test) -> str | None:
        """What to change, where that can be told."""
        term = test.term
        if term.builtin is fn.SAME and (meaning := meaning_asked(term.args[0])):
            op, wanted = self._value(term.args[0].args[0]), self._value(term.args[1])
            if isinstance(op, Op) and isinstance(wanted, Nest) and (found := meaning.found(op)):
                return wording.advice(op, found, wanted)
        if self._is_on_the_other_side(term):
            return "write `commutative` before the op that uses it"
        if term.constant and term.from_parameter:
            option = term.args[0] if term.builtin is fn.OR else term
            if option.builtin in fn.EQUALITIES and option.args[0].builtin is fn.PARAMETER:
                return f"try -D {option.args[0].args[0].value}={shown(option.args[1].value)}"
        if (attribute := self._float_read_as_integer(term)) is not None:
            return f"{self._subject(attribute)} is a float, and this needs an integer"
        if term.late or type(self._value(term)) is not Unproved:
            return None
        if not any(isinstance(self._value(subterm), Size) for subterm in subterms([term])):
            return None
        holder = self._env[ROOT].parent
        while holder is not None and not holder.kind.isolated:
            holder = holder.parent
        if holder is None or holder.kind.is_function:
            return "state it with util.assume.int"
        return f"state it with util.assume.int inside the {holder.name}; facts do not cross in"

    def _float_read_as_integer(self, test: Term) -> Term | None:
        for whole in subterms([self._in_its_kind(test)]):
            value = (
                self._value(whole.args[0]) if whole.builtin is fn.WHOLE and not whole.late else None
            )
            number = number_of(value) if isinstance(value, Attribute) else None
            if number and number.kind == "float" and type(self._value(test)) is Unproved:
                return whole.args[0]
        return None

    def _in_its_kind(self, term: Term) -> Term:
        """A comparison of numbers as it is made here: of integers, or of floats."""
        if term.builtin is fn.NOT:
            return build.negate(self._in_its_kind(term.args[0]))
        while numbers.is_by_kind(term) and not term.late:
            term = term.args[1 if self._value(term.args[0]) is True else 2]
        return term

    def _is_on_the_other_side(self, test: Term) -> bool:
        """Whether a commutative op has the operands that the pattern wants, in the other order."""
        wanted = _wanted_definer(test)
        user = self._value(wanted.user) if wanted and not test.late else None
        if not (wanted and isinstance(user, Op) and definition_of(user).traits.commutative):
            return False
        twins = (rule for rule in self._others if rule.name == self._rule.name)
        on_the_other_side = wanted._replace(position=1 - wanted.position)
        if any(on_the_other_side in _wanted_definers(rule, wanted.user) for rule in twins):
            return False
        swapped = [
            operand.definition and operand.definition.name for operand in reversed(user.operands)
        ]
        asked = _wanted_definers(self._rule, wanted.user)
        return all(item(swapped, definer.position) == definer.name for definer in asked)

    def _opaque(self, term: Term) -> str | None:
        if term.late:
            return None
        outcome = self._value(term)
        cause = (
            self._value(term.args[0])
            if term.builtin is fn.IS_READ
            else getattr(outcome, "cause", None)
        )
        if isinstance(cause, Op):
            unknown = "so its operands and attributes are unknown"
            return f"{cause.name} is in a custom form that was not read, {unknown}; {GENERIC_HINT}"
        return f"only opaque ops state the type of {cause.name}; {GENERIC_HINT}" if cause else None

    def _plain(self, term: Term) -> str | None:
        if term.builtin is fn.SOME_USER:
            return (
                f"no user of {self._subject(term.args[1])} is the other op that the pattern needs"
            )
        if term.late:
            return None
        match term.builtin, term.args:
            case fn.EQ, (left, right) if (
                left.builtin is fn.MOD and right.constant and right.value == 0
            ):
                divisor = shown(self._value(left.args[1]))
                return self._number(left.args[0], f"a multiple of {divisor}")
            case fn.LE | fn.LT | fn.FLOAT_LE | fn.FLOAT_LT, (left, right):
                return self._bound(term.builtin in (fn.LT, fn.FLOAT_LT), left, right)
            case fn.SAME, (left, right) if right.constant and (
                left.builtin is fn.NAME or meaning_asked(left)
            ):
                return self._op_kind(left, right.value)
            case fn.PRESENT, (found,) if meaning := meaning_asked(found):
                return self._op_kind(found, meaning.noun)
            case fn.SAME, (left, right) if left.builtin is fn.BODY and right.constant:
                return self._body(left.args[0], right.value)
            case builtin, (left, right) if builtin in fn.EQUALITIES:
                return self._equality(left, right)
            case fn.OR, options:
                return self._alternatives(options)
            case fn.AND, parts:
                return self._part(next(part for part in parts if self._value(part) is not True))
            case fn.NOT, (inner,) if inner.builtin is fn.OR:
                failing = (
                    build.negate(argument)
                    for argument in inner.args
                    if self._value(argument) is not False
                )
                return self._part(next(failing))
            case fn.PRESENT, (found,) if found.builtin is fn.DEFINER and self._value(found.args[0]):
                return f"{self._subject(found.args[0])} is a block argument, which no op produces"
            case fn.PRESENT, (found,) if found.builtin is fn.ATTR_OF:
                return (
                    f"{self._subject(found.args[0])} has no attribute {self._value(found.args[1])}"
                )
            case fn.PRESENT, (found,) if (
                found.builtin is fn.DIM and found.args[0].builtin is fn.TYPE_OF
            ):
                size = self._printer.text(term).removeprefix("static(").removesuffix(")")
                size = size if size.isidentifier() else self._subject(found)
                return f"{size} is not written as a number"
            case fn.NOT, (inner,) if (
                inner.builtin is fn.PRESENT and inner.args[0].builtin is fn.ATTR_OF
            ):
                op, key = inner.args[0].args
                return f"{self._subject(op)} already has the attribute {self._value(key)}"
            case fn.NOT, (inner,) if inner.builtin in fn.EQUALITIES and self._value(inner) is True:
                return f"{self._is(inner.args[0])}, which the pattern rules out"
        return None

    def _fallback(self, term: Term) -> str:
        names = self._printer.names
        parts = [subterm for subterm in subterms([term]) if not subterm.late]
        inputs = [part for part in parts if part.sort not in (OP, VALUE, BOOL) and part is not term]
        inputs = [
            input_
            for input_ in inputs
            if input_ in names or input_.builtin in (fn.ATTR_OF, fn.PARAMETER)
        ]
        if not inputs:
            inputs = [
                arg
                for arg in term.args
                if arg in parts and not arg.constant and arg.sort is not BOOL
            ]
        values = ", ".join(
            self._is(input_) for input_ in inputs[:4] if input_.sort not in (OP, VALUE)
        )
        doubted = not term.uses_python and type(self._value(term)) is Unproved
        verdict = "is not proved" if doubted else "is false"
        text = f"`{shorten(self._printer.text(term), 120)}` {verdict}{values and f' ({values})'}"
        lacking = (part for part in parts if wording_of(part).needs and self._value(part) is None)
        cause = next((one for one in lacking if None not in map(self._value, one.args)), None)
        return f"{text}; {self._subject(cause)} needs {wording_of(cause).needs}" if cause else text

    def _is(self, term: Term) -> str:
        return f"{self._subject(term)} is {shown(self._value(term))}"

    def _number(self, term: Term, wanted: str) -> str:
        value, subject = self._value(term), self._subject(term)
        if value is None or type(value) is Unproved:
            term = converted_from(term)
        if isinstance(value, int | float):
            return f"{subject} = {value} is not {wanted}"
        if isinstance(value, Size):
            return f"{subject} is dynamic, and nothing shows that it is {wanted}{known(value)}"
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
        if meaning := meaning_asked(asked):
            if have is not None and type(have) is not Unproved:
                return f"layout is {have}; the pattern needs {wanted}"
            if op is not None and op_term is ROOT:
                why = meaning.why_not(op)
                return f"this {op.name} is not {meaning.noun}" + (f": {why}" if why else "")
            wanted = meaning.noun
        if op_term.builtin is not fn.DEFINER:
            return f"{self._is(op_term)}; the pattern needs {wanted}"
        origin = f"comes from {op.name}" if op else "is a block argument"
        return f"{self._subject(op_term.args[0])} {origin}; the pattern needs it from {wanted}"

    def _body(self, op_term: Term, wanted: Outline) -> str | None:
        op, subject = self._value(op_term), self._subject(op_term)
        if not isinstance(op, Op):
            return None
        found = trace(op)
        if isinstance(found, Untraced):
            return f"the body of {subject} cannot be compared: {found.reason}"
        return f"{subject} {found.outline.difference(wanted)}"

    def _equality(self, left: Term, right: Term) -> str:
        value, wanted = self._value(left), self._value(right)
        if not right.constant:
            if isinstance(value, Size) or isinstance(wanted, Size):
                return f"nothing shows that {self._subject(left)} equals {self._subject(right)}"
            return f"{self._is(left)}, but {self._is(right)}"
        if isinstance(value, Size):
            return self._number(left, shown(wanted))
        if value is None:
            left = converted_from(left)
        if (index := _hidden_difference(value, wanted)) is not None:
            item = f"item {index} of {self._subject(left)} is {shown(value.get(index))}"
            return f"{item}; the pattern needs {shown(wanted.get(index))}"
        return f"{self._is(left)}; the pattern needs {shown(wanted)}"

    def _subject(self, term: Term) -> str:
        if term in self._printer.names:
            return self._printer.names[term]
        args = term.args
        if term is ROOT:
            return "the op"
        if numbers.is_by_kind(term):
            return self._subject(args[2])
        if converted_from(term) is not term:
            return self._subject(converted_from(term))
        if term.builtin is fn.DEFINER:
            op = self._value(term)
            return (
                f"the {op.name}"
                if isinstance(op, Op)
                else f"the op behind {self._subject(args[0])}"
            )
        if term.builtin in (fn.TERMINATOR, fn.STATEMENT) and isinstance(self._value(term), Op):
            return f"the {self._value(term).name}"
        if term.builtin is fn.OPERAND_SIZE or is_layout_size(term):
            operand = build.apply(fn.OPERAND, args[:2])
            return f"dimension {self._value(args[2])} of {self._subject(operand)}"
        if noun := wording_of(term).noun:
            owner = args[0].args[0] if args[0].builtin is fn.TYPE_OF else args[0]
            return f"{noun.format(*map(self._value, args[1:]))} of {self._subject(owner)}"
        return shorten(self._printer.text(term), 80)


def _hidden_difference(first: Any, second: Any) -> int | None:
    """The first item in which two arrays differ, if they are too long to be shown whole."""
    if not all(
        isinstance(attribute, Attribute) and attribute.kind == "array"
        for attribute in (first, second)
    ):
        return None
    if shown(first) == first.text and shown(second) == second.text:
        return None
    return next((n for n, (a, b) in enumerate(zip(first.value, second.value)) if a != b), None)


def _list_asked(test: Term) -> Term | None:
    """The list whose length or item a test compares."""
    asked = test.args[0] if test.builtin is fn.EQ else None
    return asked.args[0] if asked and asked.builtin in (fn.COUNT, fn.AT) else None
