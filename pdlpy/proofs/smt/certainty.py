"""When a rule that matches is certain not to be refused, on any of its grounds.

`shadowed_by` is proved only if the rule above is certain to take the op. For each ground of
`rules/refusals.py` this gives conditions that rule it out, or None if none are known. They narrow
a pattern's under-approximation, so they may ask for too much but never for too little.
"""

from collections.abc import Callable, Sequence

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.hints import STARTS_FROM
from pdlpy.dialects.registry import FindDefinition
from pdlpy.dialects.traits import Effects
from pdlpy.dialects.well_formed import check_attribute, check_type
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.types import Type
from pdlpy.records import frozen
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.awareness import Awareness
from pdlpy.rules.builtins.symbols import CALL
from pdlpy.rules.meanings.table import OP_NAMES
from pdlpy.rules.model import Term
from pdlpy.rules.refusals import Ground, grounds_of
from pdlpy.rules.rule import (
    Annotate,
    Assign,
    Create,
    Erase,
    Loop,
    Replace,
    Rule,
    all_actions,
    terms_in,
    uses_rewriter,
)
from pdlpy.rules.sorts import INT, VALUE
from pdlpy.rules.terms import ROOT, TRUE, make_term, subterms

Conditions = list[Term] | None

# These give a value whenever a variable holds one. A new op's results are a matter of DEFINITIONS.
_PASSING_ON = fn.RESULT, fn.RESULTS, fn.TYPE_OF, fn.TYPES_OF, fn.LIST_OF, fn.JOIN, fn.AS_ATTR


@frozen
class Setting:
    """What else decides whether a rule gets its op."""

    find: FindDefinition
    above: Sequence[Rule] = ()  # the rules of its phase that have a higher priority
    below: Sequence[Rule] = ()  # those that would get the op if it is refused


class _Actions:
    """The actions of one rule, on any path through them."""

    def __init__(self, rule: Rule, setting: Setting) -> None:
        self.rule, self.setting = rule, setting
        actions = list(all_actions(rule.actions))
        self.annotations = [action for action in actions if isinstance(action, Annotate)]
        self.creations = [action for action in actions if isinstance(action, Create)]
        self.removals = [action for action in actions if isinstance(action, Replace | Erase)]
        self.acts_on_root_alone = not any(map(uses_rewriter, actions)) and all(
            action.op is ROOT for action in (*self.annotations, *self.removals)
        )
        self.names = rule.graph.named

    def definition(self, op: Term) -> OpDefinition:
        return self.setting.find(self.names.get(op, ""))


def certainty(rule: Rule, setting: Setting) -> list[Term] | Ground:
    """Conditions under which it is not refused, or else a ground that cannot be ruled out."""
    rewrite, conditions = _Actions(rule, setting), []
    for ground in grounds_of(rule):
        enough = RULED_OUT_BY[ground](rewrite)
        if enough is None:
            return ground
        conditions += enough
    return conditions


def _if(is_ruled_out: bool) -> Conditions:
    return [] if is_ruled_out else None


def _values(rewrite: _Actions) -> Conditions:
    """`acceptance` has whether the values that follow from the match are there. The rest is here.

    The solver cannot follow Python, or a value through a variable. Text with a hole may turn out
    not to parse.
    """
    parts = list(subterms(terms_in(rewrite.rule.actions)))
    holes = (hole for part in parts if part.builtin is fn.MLIR for hole in part.args[1::2])
    if not all(hole.constant or hole.builtin in (*fn.SIZES, fn.LIST_OF) for hole in holes):
        return None
    if not all(map(_is_followed, terms_in(rewrite.rule.actions))):
        return None
    actions = list(all_actions(rewrite.rule.actions))
    sources = [action.value for action in actions if isinstance(action, Assign)]
    sources += [action.items for action in actions if isinstance(action, Loop)]
    if any(map(_may_be_dynamic, sources)):
        return None
    are_there = (make_term(fn.PRESENT, source) for source in sources if not source.is_beyond_proof)
    return [condition for condition in are_there if condition is not TRUE]


def _is_followed(term: Term) -> bool:
    if not term.is_beyond_proof or term.builtin is None:
        return True
    return term.builtin in _PASSING_ON and all(map(_is_followed, term.args))


def _may_be_dynamic(value: Term) -> bool:
    """A dynamic size is there, but cannot be written into the IR."""
    return not value.constant and (value.sort is INT or value.sort.may_hold_sizes)


def _text(rewrite: _Actions) -> Conditions:
    """A root is never opaque, nor a part of an implied body."""
    return _if(rewrite.acts_on_root_alone)


def _definitions(rewrite: _Actions) -> Conditions:
    if not all(_annotates_freely(rewrite, action) for action in rewrite.annotations):
        return None
    if not all(
        _is_well_formed(part.value)
        for part in subterms(terms_in(rewrite.rule.actions))
        if part.constant
    ):
        return None
    made = {action.variable: action for action in rewrite.creations}
    answers = [_is_valid(rewrite, action, made) for action in rewrite.creations]
    answers += [
        _keeps_types(removal, made) for removal in rewrite.removals if isinstance(removal, Replace)
    ]
    return None if None in answers else [test for tests in answers for test in tests or ()]


def _is_well_formed(constant: object) -> bool:
    try:
        if isinstance(constant, Attribute):
            check_attribute(constant)
        elif isinstance(constant, Type):
            check_type(constant)
    except MalformedError:
        return False
    return True


def _annotates_freely(rewrite: _Actions, action: Annotate) -> bool:
    names = rewrite.rule.graph.root_names
    if action.passed_on or not all(key.constant for key, _ in action.attributes):
        return False
    keys = [key.value for key, _ in action.attributes]
    if names is None:
        return all("." in key for key in keys)  # an op's own attributes have no dialect in them
    return all(rewrite.setting.find(name).takes_freely(key) for name in names for key in keys)


def _is_valid(rewrite: _Actions, new: Create, made: dict[Term, Create]) -> Conditions:
    """An op with no definition is. So is one with the root's signature and the root's types."""
    definition = rewrite.setting.find(new.name.value) if new.name.constant else None
    if definition is None or new.regions or new.types is None:
        return None
    if not definition.is_known:
        return []
    signature = definition.signature
    needs_more = any(declared.required for declared in definition.attributes.values())
    if signature is None or signature != rewrite.definition(ROOT).signature or needs_more:
        return None
    operands = [_type_of(value, made) for value in new.operands]
    if new.attributes or new.passed_on or definition.traits.has_regions or None in operands:
        return None
    of_root = (
        make_term(fn.TYPE_OF, make_term(fn.OPERAND, ROOT, at)) for at in range(len(operands))
    )
    same = [build.equals(own, other) for own, other in zip(operands, of_root) if own]
    count = make_term(fn.EQ, make_term(fn.OPERAND_COUNT, ROOT), len(operands))
    return [count, *same, *_are_root_types(new.types)]


def _type_of(value: Term, made: dict[Term, Create]) -> Term | None:
    if value.sort is not VALUE:
        return None
    if not value.variables:
        return make_term(fn.TYPE_OF, value)
    new = made.get(value.args[0]) if value.builtin is fn.RESULT else None
    is_single = new and new.types and len(new.types) == 1 and not new.types[0].sort.item
    return new.types[0] if new and new.types and is_single and value.args[1].value == 0 else None


def _keeps_types(action: Replace, made: dict[Term, Create]) -> Conditions:
    match action.values:
        case (Term(builtin=fn.RESULTS, args=(op, Term(value=0))),) if op in made:
            types = made[op].types
            return None if types is None else _are_root_types(types)
    singles = [_type_of(value, made) for value in action.values]
    return None if None in singles else _are_root_types([single for single in singles if single])


def _are_root_types(types: Sequence[Term]) -> list[Term]:
    every = make_term(fn.TYPES_OF, make_term(fn.RESULTS, ROOT, 0))
    if any(type_.sort.item for type_ in types):
        return [] if list(types) == [every] else [build.equals(build.joined(types), every)]
    results = (make_term(fn.TYPE_OF, make_term(fn.RESULT, ROOT, at)) for at in range(len(types)))
    count = make_term(fn.EQ, make_term(fn.RESULT_COUNT, ROOT), len(types))
    return [count, *map(build.equals, types, results)]


def _oversight(rewrite: _Actions) -> Conditions:
    """An attribute that the rules below overlook too keeps all of them from the op."""
    awareness = Awareness(rewrite.rule)
    below = [_Actions(rule, rewrite.setting) for rule in rewrite.setting.below]
    conditions = []
    for op in awareness.ops:
        name = rewrite.names.get(op)
        definition = rewrite.definition(op)
        may_have_a_start = name in STARTS_FROM or (definition.traits.regions and definition.written)
        if name is None or name in OP_NAMES or may_have_a_start:
            return None
        for key in awareness.overlooked_keys(op, name, definition):
            if not (below and all(_overlooks(other, op, name, key) for other in below)):
                conditions.append(build.negate(build.has(op, key)))
    return conditions


def _overlooks(rewrite: _Actions, op: Term, name: str, key: str) -> bool:
    replaces = any(isinstance(action, Replace) for action in rewrite.rule.actions)
    overlooked = Awareness(rewrite.rule).overlooked_keys(op, name, rewrite.setting.find(name))
    return replaces and op is ROOT and _is_in_place(rewrite) and key in overlooked


def _is_in_place(rewrite: _Actions) -> bool:
    """Whether it only puts other values, made of those that feed the root, in the root's place."""
    used = [value for new in rewrite.creations for value in new.operands]
    used += [
        value
        for removal in rewrite.removals
        if isinstance(removal, Replace)
        for value in removal.values
    ]
    made = {new.variable for new in rewrite.creations}
    return len(rewrite.removals) == 1 and all(_feeds_root(value, made) for value in used)


def _feeds_root(value: Term, made: set[Term]) -> bool:
    if value.builtin in (fn.RESULT, fn.RESULTS):
        op = value.args[0]
        return op in made or (op.builtin is fn.DEFINER and _feeds_root(op.args[0], made))
    if value.builtin not in (fn.OPERAND, fn.OPERANDS):
        return False
    op = value.args[0]
    return op is ROOT or (op.builtin is fn.DEFINER and _feeds_root(op.args[0], made))


def _place(rewrite: _Actions) -> Conditions:
    """In the root's own place, only an access of another matched op can move."""
    others = map(rewrite.definition, Awareness(rewrite.rule).ops[1:])
    are_pure = all(
        definition.effects is Effects.NONE and not definition.traits.has_regions
        for definition in others
    )
    return _if(are_pure and _is_in_place(rewrite))


def _terminators(rewrite: _Actions) -> Conditions:
    new = [rewrite.setting.find(action.name.value or "").traits for action in rewrite.creations]
    if any(
        traits.terminator or traits.only_inside
        for traits in (*new, rewrite.definition(ROOT).traits)
    ):
        return None
    has_result = make_term(fn.LE, 1, make_term(fn.RESULT_COUNT, ROOT))
    return [] if rewrite.definition(ROOT).is_known else [has_result]


def _symbols(rewrite: _Actions) -> Conditions:
    actions: list[Annotate | Create] = [*rewrite.annotations, *rewrite.creations]
    keys = [key.value for action in actions for key, _ in action.attributes]
    calls = any(action.name.value == CALL for action in rewrite.creations)
    refers = any(rewrite.setting.find(new.name.value or "").refers for new in rewrite.creations)
    if (
        calls
        or refers
        or "sym_name" in keys
        or "sym_visibility" in keys
        or any(action.passed_on for action in actions)
    ):
        return None
    return [make_term(fn.LE, 1, make_term(fn.RESULT_COUNT, ROOT))] if rewrite.removals else []


def sets_attributes_elsewhere(rule: Rule) -> bool:
    """Only such a rule can get in the way of one with a lower priority."""
    actions = list(all_actions(rule.actions))
    annotated = (action.op for action in actions if isinstance(action, Annotate))
    return any(map(uses_rewriter, actions)) or any(op is not ROOT for op in annotated)


def _priority(rewrite: _Actions) -> Conditions:
    """A rule that sets an attribute on its own root claims that op, so this one never sees it."""
    own = {key.value for action in rewrite.annotations for key, _ in action.attributes}
    for action in (
        action for rule in rewrite.setting.above for action in all_actions(rule.actions)
    ):
        if uses_rewriter(action):
            return None
        if isinstance(action, Annotate) and action.op is not ROOT:
            keys = (key for key, _ in action.attributes)
            if action.passed_on or any(not key.constant or key.value in own for key in keys):
                return None
    return []


RULED_OUT_BY: dict[Ground, Callable[[_Actions], Conditions]] = {
    Ground.REQUIREMENTS: lambda rewrite: [],  # they are among the tests that `acceptance` adds
    Ground.VALUES: _values,
    Ground.TEXT: _text,
    Ground.DEFINITIONS: _definitions,
    Ground.OVERSIGHT: _oversight,
    Ground.PLACE: _place,
    Ground.TERMINATORS: _terminators,
    Ground.SYMBOLS: _symbols,
    Ground.PRIORITY: _priority,
    Ground.SURROUNDINGS: lambda rewrite: [],  # no other rule gets the op then
}
