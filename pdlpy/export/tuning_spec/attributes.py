"""Conditions on attributes. A spec can ask whether one has a given value, and nothing else."""

from collections.abc import Mapping, Sequence

from pdlpy.dialects.attribute_kinds import Cases, Number, Prefixed
from pdlpy.dialects.attribute_kinds.plain import Text
from pdlpy.dialects.registry import FindDefinition
from pdlpy.dialects.type_rules import EachOf, ElementOf, TypeOfAttribute
from pdlpy.export.converted import UnsayableError
from pdlpy.export.tuning_spec.case import SpecCase, typed_value
from pdlpy.export.tuning_spec.notes import Notes
from pdlpy.export.tuning_spec.steps import NEVER, Alternatives, HasEntry, HasNoConfig, handle
from pdlpy.export.tuning_spec.tidy import definitions
from pdlpy.frontend.importers.tuning_spec.searches import UNSEARCHABLE_KEYS
from pdlpy.frontend.importers.tuning_spec.translation import CONFIG_KEYS
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError, quote
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.types import Type, dense, is_float
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.terms import ROOT, make_term

# What people write to keep rules away from an op, where any value would do in pdlpy.
_MARKS = '"none"', "unit"
CONFIGURED_OPS_STAY = (
    f"it passes over an op that has {' or '.join(CONFIG_KEYS)}, since IREE may run a spec twice"
)


def _by_value(key: str) -> str:
    return (
        f"a spec cannot ask whether an op has {key}. It passes over an op where that is"
        f" {' or '.join(_MARKS)}, or a value that this spec sets,"
        " and takes one with any other value"
    )


# These hold of any spec that gives configs or kernels, so they get a comment and no warning.
USUAL_NOTES = CONFIGURED_OPS_STAY, _by_value("iree_codegen.ukernel")

Written = Mapping[str, Sequence[Attribute]]


class AttributeSteps:
    """Turns one case's conditions on attributes into steps."""

    def __init__(
        self, case: SpecCase, find: FindDefinition, written: Written, notes: Notes
    ) -> None:
        self._case = case
        self._find = find
        self._definition_of = definitions(case, find)
        self._written = written
        self._notes = notes

    def equal(self, asked: Term, value: Attribute) -> Alternatives:
        op, key = _op_and_key(asked)
        if value in self._defaults(op, key):
            self._notes.gap(f"a spec takes an op that leaves out {key} only if IREE fills it in")
        return [(HasEntry(op, key, value),)]

    def _defaults(self, op: Term, key: str) -> list[Attribute]:
        meaning = self._case.meaning if op is ROOT else None
        possible = [self._definition_of(op), *map(self._find, meaning.op_names if meaning else ())]
        declared = (
            definition.attributes[key] for definition in possible if key in definition.attributes
        )
        return [parse_attribute(attribute.default) for attribute in declared if attribute.default]

    def lacking(self, asked: Term) -> Alternatives:
        """Only of an attribute that the rules set, whose values are therefore known."""
        op, key = _op_and_key(asked)
        is_set = self._written.keys() & (CONFIG_KEYS if key in CONFIG_KEYS else [key])
        if op is not ROOT or not is_set or self._defaults(op, key):
            raise UnsayableError(
                "a spec can compare an attribute, but not ask whether it is there, unless it is"
                " one that the rules themselves give to their roots"
            )
        if key in CONFIG_KEYS:
            (other,) = set(CONFIG_KEYS) - {key}
            lacks_other = make_term(fn.NOT, make_term(fn.PRESENT, make_term(fn.ATTR_OF, op, other)))
            if lacks_other not in self._case.tests:
                self._notes.remark(CONFIGURED_OPS_STAY)
            return [(HasNoConfig(op),)]
        self._notes.remark(_by_value(key))
        values = dict.fromkeys([*map(parse_attribute, _MARKS), *self._written[key]])
        return [tuple(HasEntry(op, key, value, holds=False) for value in values)]

    def word(self, asked: Term, text: str) -> Alternatives:
        """In a rule a word is also a symbol or the case of an enum."""
        op, key = _op_and_key(asked)
        kind, string = self._definition_of(op).kind_of(key), parse_attribute(quote(text))
        if isinstance(kind, Cases):
            return self.number(asked, kind.numbers[text]) if text in kind.numbers else NEVER
        if isinstance(kind, Prefixed):
            return self.equal(asked, parse_attribute(kind.spell(text)))
        if isinstance(kind, Text):
            return self.equal(asked, kind.usual(string))
        self._notes.gap(f"a spec must name the kind of {key}, so it takes only the string {string}")
        return self.equal(asked, string)

    def number(self, asked: Term, number: float) -> Alternatives:
        """In a rule a number has any type, and in a spec it has one."""
        op, key = _op_and_key(asked)
        kind = self._definition_of(op).kind_of(key)
        type_ = kind.type if isinstance(kind, Number | Cases) else self._type_of_value(op, key)
        if type_ is None:
            type_ = "i64" if isinstance(number, int) else "f64"
            self._notes.gap(
                f"a spec must name the type of {key}, so it takes only {number} : {type_}"
            )
        type_ = parse_type(type_) if isinstance(type_, str) else type_
        is_real = is_float(type_.dtype)
        if not is_real and number != int(number):
            return NEVER
        text = spell(float(number) if is_real else int(number))
        try:
            value = parse_attribute(dense(text, type_))
        except MalformedError:
            return NEVER
        return self.equal(asked, value) if make_term(fn.IS_NUMBER, value, number).value else NEVER

    def _type_of_value(self, op: Term, key: str) -> Type | None:
        """For a constant, whose attribute has the type of its result."""
        signature = self._definition_of(op).signature
        if not (
            signature and any(result.type == TypeOfAttribute(key) for result in signature.results)
        ):
            return None
        value = op.args[0] if op.builtin is fn.DEFINER else make_term(fn.RESULT, op, 0)
        for test in self._case.tests:
            if (
                test.builtin is fn.SAME
                and typed_value(test.args[0]) is value
                and test.args[1].constant
            ):
                type_: Type = test.args[1].value
                return type_
        if found := self._element_for(value):
            return found
        raise UnsayableError("a spec needs the type of the constant; write it after `->`")

    def _element_for(self, value: Term) -> Type | None:
        """For an operand that is one element of its op's result, as a fill's is."""
        user = value.args[0]
        signature = self._definition_of(user).signature
        if not signature or user.builtin is not fn.DEFINER or value.args[1].value != 0:
            return None
        own, result = signature.operands[0].type, signature.results[0].type
        is_its_element = (
            isinstance(own, ElementOf) and isinstance(result, EachOf) and own.group == result.group
        )
        return self._case.dtypes.get(user.args[0]) if is_its_element else None


def _op_and_key(asked: Term) -> tuple[Term, str]:
    if asked.builtin not in (fn.ATTR_OF, fn.WORD) or not asked.args[1].constant:
        raise UnsayableError("a spec can compare only a whole attribute, whose name it is given")
    if asked.args[1].value in UNSEARCHABLE_KEYS:
        raise UnsayableError(f"a spec cannot look for an attribute named {asked.args[1].value}")
    return handle(asked.args[0]), asked.args[1].value
