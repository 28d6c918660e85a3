"""Carries out a rule's actions on symbolic IR. It ends where the real rewrite would be refused."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from pdlpy import limits
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.new_attributes import in_kind
from pdlpy.dialects.verify import Candidate
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.literals.spell import to_attribute
from pdlpy.ir.types import Type
from pdlpy.proofs.verify import numbers
from pdlpy.proofs.verify.borders import Borders
from pdlpy.proofs.verify.builtins import AttributesOf, attribute_cases
from pdlpy.proofs.verify.cases import (
    Cases,
    Guarded,
    SymbolicFloat,
    SymbolicNumber,
    UntypedNumber,
    always,
)
from pdlpy.proofs.verify.decisions import DeadEndError
from pdlpy.proofs.verify.evaluation import Evaluation
from pdlpy.proofs.verify.semantics.formulas import any_of
from pdlpy.proofs.verify.semantics.records import Alternative
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.semantics.table import semantics_of
from pdlpy.proofs.verify.symbolic_ir import SymbolicOp, SymbolicValue
from pdlpy.proofs.verify.typings import is_specified, shaping_of, zero_of
from pdlpy.rewrite.new_ops import with_result_types
from pdlpy.rewrite.refusal import RefusedError
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.lists import spliced
from pdlpy.rules.builtins.rewriting import CONVERTED, PLAIN_REWRITES, REBUILT
from pdlpy.rules.model import Term
from pdlpy.rules.rule import (
    Action,
    Annotate,
    Assign,
    Branch,
    Conversion,
    Create,
    Erase,
    Loop,
    Replace,
    Rule,
    uses_rewriter,
)


class Rewriting:
    """What a rewrite makes and replaces. An action that can go two ways forks the path."""

    def __init__(self, evaluation: Evaluation, conversion: Conversion | None = None) -> None:
        self._terms = evaluation
        self._ir = evaluation.ir
        self._steps = 0
        self.made: list[SymbolicOp] = []
        self.replaced: dict[SymbolicOp, list[SymbolicValue]] = {}
        self.annotated: SymbolicOp | None = None  # the op whose value an annotation can change
        self.borders = conversion and Borders(conversion, evaluation, self.made, self._run_cast)

    def _run_cast(self, cast: Rule, terms: Evaluation) -> list[SymbolicValue]:
        inner = Rewriting(terms)
        *making, last = cast.actions
        assert isinstance(last, Replace)
        inner.made = self.made
        inner.run(making)
        return spliced(map(inner._value, last.values))

    def run(self, actions: Sequence[Action]) -> None:
        for action in actions:
            if self.annotated and isinstance(action, Create | Replace | Erase):
                name = self.annotated.name
                raise NotModelledError(f"a change to {name} beside other changes is not modelled")
            match action:
                case Create():
                    self._terms.known[action.variable] = always(self._create(action))
                case Replace():
                    self._replace(self._value(action.op), spliced(map(self._value, action.values)))
                case Erase():
                    self._value(action.op).modelled()  # so it has no effect that could be missed
                case Annotate():
                    self._annotate(self._value(action.op), action)
                case Assign(value=Term(builtin=called, args=args)) if self.borders and called in (
                    CONVERTED,
                    REBUILT,
                ):
                    cast = self.borders.converted if called is CONVERTED else self.borders.rebuilt
                    self._terms.known[action.variable] = always(cast(*map(self._value, args)))
                case Assign() if uses_rewriter(action):
                    called = action.value.builtin  # its value may be unused, but not its effect
                    where = "" if called in PLAIN_REWRITES else ", since it runs in Python"
                    raise NotModelledError(f"{called} is not modelled{where}")
                case Assign():
                    self._terms.known[action.variable] = self._terms.cases(action.value)
                case Branch():
                    self.run(action.then if self._value(action.condition) else action.otherwise)
                case Loop():
                    self._loop(action)

    def _loop(self, loop: Loop) -> None:
        for item in self._value(loop.items):
            self._steps += 1
            if self._steps > limits.VERIFIED_STEPS:
                raise NotModelledError(f"its loops take more than {limits.VERIFIED_STEPS} steps")
            self._terms.known[loop.variable] = always(item)
            self.run(loop.body)

    def _value(self, term: Term) -> Any:
        if term.builtin is fn.SHAPED and not term.constant and self._ir.shaping.like:
            # An elementwise op has the symbolic IR's one shape, whatever sizes the rule gives it.
            container, dtype = map(self._value, term.args[:2])
            if container == self._ir.shaping.container:
                return self._ir.shaping.of(dtype)
            return shaping_of(container, [1]).of(dtype)
        return self._one_of(self._terms.cases(term))

    def _one_of(self, cases: Cases) -> Any:
        there = [outcome for outcome in cases if outcome.value is not None]
        if not there:
            raise DeadEndError("a value that it needs is absent")
        case = self._ir.decisions.among(there)
        self._ir.premises.append(case.when)
        return case.value

    def _replace(self, op: SymbolicOp, values: list[SymbolicValue]) -> None:
        op.modelled()
        if op.is_new or op in self.replaced:
            raise DeadEndError(f"it replaces a {op.name} that is new, or twice")
        old, new = ([value.type for value in side] for side in (op.results, values))
        if old != new:
            raise DeadEndError(f"the replacement of {op.name} has another type")
        self.replaced[op] = values

    def _annotate(self, op: SymbolicOp, action: Annotate) -> None:
        """Setting a flag or a mode is as if a copy of the op with that attribute took its place."""
        semantics, given = op.modelled(), self._attributes(action, op)
        keys = [self._value(key) for key, _ in action.attributes]
        for key in keys:
            if key not in given and key in op.definition.attributes:
                raise NotModelledError(f"the attribute {key} of {op.name} is not modelled")
        if not given:
            return
        if op.is_new or self.made or self.replaced:
            raise NotModelledError(f"a change to {op.name} beside other changes is not modelled")
        self.annotated = op
        kept = {key: attribute_cases(op, key) for key in semantics.keys}
        types = [value.type for value in op.results]
        self.replaced[op] = self._made(op.name, op.operands, kept | given, types).results

    def _create(self, action: Create) -> SymbolicOp:
        name = self._value(action.name)
        if not isinstance(name, str):
            raise NotModelledError("a new op of any name has no semantics")
        op = SymbolicOp("", name, self._ir.catalog.find(name))
        op.modelled()
        if action.regions:
            raise DeadEndError(f"the new {name} cannot have a region")
        operands, given = spliced(map(self._value, action.operands)), self._attributes(action, op)
        types = None if action.types is None else spliced(map(self._value, action.types))
        return self._made(name, operands, given, types)

    def _made(
        self,
        name: str,
        operands: Sequence[SymbolicValue],
        given: dict[str, Cases],
        types: list[Type] | None,
    ) -> SymbolicOp:
        op = SymbolicOp(f"new{len(self.made)}", name, self._ir.catalog.find(name))
        semantics = op.modelled()
        op.is_new = True
        op.operand_places = list(operands)
        for key in semantics.options:
            op.attributes[key] = self._alternatives(op, key, given.get(key, always(None)))
        constant = None
        if semantics.constant_key:
            constant = self._one_of(given.get(semantics.constant_key, []))
        types = self._checked_types(op, constant, types)
        op.results = [
            SymbolicValue(f"{op.label}#{at}", type_, op, at) for at, type_ in enumerate(types)
        ]
        if isinstance(constant, UntypedNumber):
            op.constant = self._one_of(numbers.typed(constant.number, types[0]))
        elif isinstance(constant, SymbolicNumber):
            op.constant = constant
        self.made.append(op)
        return op

    def _attributes(self, action: Create | Annotate, op: SymbolicOp) -> dict[str, Cases]:
        """Those that bear on its value."""
        keys = op.modelled().keys
        given: dict[str, Cases] = {}
        for dictionary in map(self._value, action.passed_on):
            if isinstance(dictionary, AttributesOf):
                old = dictionary.op.modelled()
                shared = [key for key in keys if key in old.keys]
                given |= {key: attribute_cases(dictionary.op, key) for key in shared}
            elif isinstance(dictionary, Attribute) and dictionary.kind == "dictionary":
                given |= {key: always(entry) for key, entry in dictionary.value.items()}
            else:
                raise DeadEndError("only a dictionary can be passed on")
        for name, value in action.attributes:
            if (key := self._value(name)) in keys:
                given[key] = self._present(self._terms.cases(value))
        return given

    def _present(self, cases: Cases) -> Cases:
        there = [case for case in cases if case.value is not None]
        if not there:
            raise DeadEndError("an attribute that it needs is absent or invalid")
        if len(there) < len(cases):
            self._ir.premises.append(any_of(*(case.when for case in there)))
        return there

    def _alternatives(self, op: SymbolicOp, key: str, cases: Cases) -> list[Alternative]:
        held = []
        for when, value in cases:
            if value is not None and not isinstance(value, Attribute):
                raise NotModelledError(f"a computed number is not modelled as {key}")
            held.append(Guarded(when, _as_held(op.definition, key, value)))
        return [Alternative(when, value) for when, (value,) in self._present(held)]

    def _checked_types(
        self, op: SymbolicOp, constant: object, types: list[Type] | None
    ) -> list[Type]:
        """The real rewrite's checks, on an op whose unknown constant is a zero."""
        sample = {
            key: attribute[0].attribute
            for key, attribute in op.attributes.items()
            if attribute[0].attribute
        }
        key = op.modelled().constant_key
        if key:
            sample[key] = _sample(constant)
        operands = [value.type for value in op.operands]
        try:
            sample = in_kind(op.definition, sample)
            sample, types = with_result_types(op.name, op.definition, operands, sample, types)
        except (MalformedError, RefusedError) as error:
            raise DeadEndError(str(error)) from None
        if fault := Candidate(op.definition, operands, sample).fault(types):
            raise DeadEndError(f"the new {op.name} {fault}")
        dtypes = (tuple(type_.dtype for type_ in side) for side in (operands, types))
        if not is_specified(op.definition, *dtypes):
            raise NotModelledError(f"a new {op.name} would have types that it cannot take")
        if key and sample[key].type != types[0]:
            raise NotModelledError(f"a {op.name} whose value has another type is not modelled")
        if key and isinstance(constant, Attribute):
            op.constant = numbers.as_number(sample[key])
        return types


@lru_cache(maxsize=4096)  # each set of fast-math flags comes up for each type
def _as_held(
    definition: OpDefinition, key: str, value: Attribute | None
) -> tuple[Attribute | None] | None:
    """The attribute that a new op would have, which may be none. None if the op is refused."""
    written, semantics = definition.attributes.get(key), semantics_of(definition)
    assert semantics is not None
    default = parse_attribute(written.default) if written and written.default else None
    try:
        value = default if value is None else in_kind(definition, {key: value})[key]
    except MalformedError:
        return None
    if value is not None and not definition.kind_of(key).accepts(value):
        return None
    if value in semantics.options[key]:
        return (value,)
    if value is not None:
        raise NotModelledError(f"{value} is not modelled as {key}")
    return None


def _sample(constant: object) -> Attribute:
    if isinstance(constant, Attribute):
        return constant
    if isinstance(constant, SymbolicNumber):
        return zero_of(constant.type)
    if isinstance(constant, UntypedNumber):
        return to_attribute(0.0 if isinstance(constant.number, SymbolicFloat) else 0)
    raise NotModelledError("this value of a constant is not modelled")
