"""Rules, their actions, and the sets that they are loaded into.

Every format is lowered to this one normal form, so the matcher, the provers and the exporters know
no syntax. A rule is a flat list of tests and a list of actions, both made of terms:

    r = arith.subi(x, x)        Test     is_read(root), which is false of an opaque op
                                Test     same(name(root), "arith.subi")
                                Test     eq(operand_count(root), 2)
                                Test     same(operand(root, 1), operand(root, 0))
    annotate r { zero }         Annotate root, with "zero" set to `unit`

Invariant: a rule matches at an op just if every test is true there. False, absent and unproved all
fail, and a test changes nothing, so the tests may run in any order. A name is no variable:
`x` is just the term `operand(root, 0)`. That lets rules share their tests, and lets a prover take a
rule for one formula. Only the actions run in order, and they add to a plan, never to the IR.

Variables are for what no path from the root leads to: a new op, a loop's item, or an op that is
*searched* for among a value's users, as c is in `s = math.sin(x)  c = math.cos(x)`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

from attrs import AttrsInstance, astuple, evolve, field

from pdlpy.dialects.registry import SHIPPED, Catalog
from pdlpy.records import frozen
from pdlpy.rules.builtins.rewriting import OUTLINE
from pdlpy.rules.conversion import TypeConverter
from pdlpy.rules.model import Calling, Term
from pdlpy.rules.pattern_graph import PatternGraph
from pdlpy.rules.terms import subterms
from pdlpy.source import Location, PdlError, Remark, Source, suggestion

_Derived = TypeVar("_Derived")
Attributes = tuple[tuple[Term, Term], ...]


class Reason(NamedTuple):
    """What to say of a test that fails: the values of `pieces`, one after another."""

    pieces: tuple[Term, ...]
    constraint: str | None = None  # the innermost one that has the test


@frozen
class Test:
    """A condition that must be true. `via` names the constraint that it came from."""

    term: Term
    location: Location
    via: str | None = None
    reason: Reason | None = None

    @property
    def is_gate(self) -> bool:
        """Written with `else ""`: an op that fails it is nothing like the pattern."""
        return self.reason is not None and [piece.value for piece in self.reason.pieces] == [""]


@frozen
class Assign:
    """Gives a variable a value. A Python rewrite is called this way too."""

    variable: Term
    value: Term
    location: Location


@frozen
class NewRegion:
    """A region of a new op. The ops that its actions make go into its one block."""

    arguments: tuple[Term, ...]  # variables
    types: tuple[Term | None, ...]  # the op's definition gives those that are left out
    actions: tuple[Action, ...]
    kept: Term | None = None  # a region of the module, which it is a copy of instead

    @property
    def is_open(self) -> bool:
        """Whether its last variable stands for all the arguments that remain."""
        return bool(self.arguments) and self.arguments[-1].sort.item is not None


@frozen
class Create:
    """Operands and types may be lists, which are spliced in. Types of None are inferred."""

    variable: Term
    name: Term
    operands: tuple[Term, ...]
    attributes: Attributes
    types: tuple[Term, ...] | None
    location: Location
    passed_on: tuple[Term, ...] = ()  # dictionaries of more attributes; the named ones go first
    regions: tuple[NewRegion, ...] = ()


@frozen
class Replace:
    """Gives the users of the op's results these values instead. Lists are spliced in."""

    op: Term
    values: tuple[Term, ...]
    location: Location


@frozen
class Erase:
    op: Term
    location: Location


@frozen
class Annotate:
    """Sets attributes. `passed_on` is as for Create."""

    op: Term
    attributes: Attributes
    location: Location
    passed_on: tuple[Term, ...] = ()


@frozen
class Loop:
    variable: Term
    items: Term
    body: tuple[Action, ...]
    location: Location


@frozen
class Branch:
    condition: Term
    then: tuple[Action, ...]
    otherwise: tuple[Action, ...]
    location: Location


Action = Assign | Create | Replace | Erase | Annotate | Loop | Branch


def outlines(action: object) -> bool:
    return isinstance(action, Assign) and action.value.builtin is OUTLINE


def uses_rewriter(action: Action) -> bool:
    """Whether it calls a Python rewrite, or one of `builtins/rewriting.py`. Either is given the
    Rewriter, and so can do what the other actions do.
    A Python constraint is not, and only computes a value."""
    if not (isinstance(action, Assign) and action.value.uses_python):
        return False
    called = (term.builtin for term in subterms([action.value]) if term.builtin)
    return any(builtin.calling is Calling.WITH_REWRITER for builtin in called)


def is_python_rewrite(action: Action) -> bool:
    return uses_rewriter(action) and not outlines(action)


def all_actions(actions: Sequence[Action]) -> Iterator[Action]:
    """With those in loops, in both arms of branches, and in the regions of new ops."""
    for action in actions:
        yield action
        if isinstance(action, Loop):
            yield from all_actions(action.body)
        elif isinstance(action, Branch):
            yield from all_actions(action.then + action.otherwise)
        elif isinstance(action, Create):
            for region in action.regions:
                yield from all_actions(region.actions)


def terms_in(part: object) -> Iterator[Term]:
    """Those of some actions, or of any part of one."""
    if isinstance(part, Term):
        yield part
    else:
        for inner in parts_of(part):
            yield from terms_in(inner)


def parts_of(part: object) -> tuple[object, ...]:
    """The fields of an action or a test, or the items of a tuple of those. Others have none."""
    if isinstance(part, Action | NewRegion | Test):
        return astuple(cast(AttrsInstance, part), recurse=False)
    return part if isinstance(part, tuple) else ()


@frozen(eq=False, slots=False)
class Rule:
    """One way for a pattern to match. A pattern has several if its ops are commutative."""

    name: str
    priority: int
    tests: tuple[Test, ...]
    actions: tuple[Action, ...]
    bindings: Mapping[str, Term]  # the pattern's names, for messages and for printing
    ops: tuple[Term, ...]  # the matched ops, root first
    location: Location
    shadowed_by: tuple[str, ...] = ()
    veto: bool = False  # the ops that it takes do not count as covered
    examples: tuple[str, ...] = ()  # modules from its own text, in which it may match
    requires: tuple[Test, ...] = ()  # the rewrite is refused at a match where one is not true
    phase: str | None = None
    variable_names: Mapping[Term, str] = field(factory=dict)  # for messages
    written_order: tuple[Term, ...] = ()  # of `ops`, where the format gives that a meaning
    conversion: Conversion | None = None  # if its phase is one

    @cached_property
    def graph(self) -> PatternGraph:
        """What the tests say of the matched ops."""
        return PatternGraph([test.term for test in self.tests])

    @property
    def conditions(self) -> tuple[Test, ...]:
        """All that is asked of an op before it is rewritten."""
        return (*self.tests, *self.requires)

    @property
    def switched_off(self) -> Test | None:
        """The test that a parameter makes false, if any does."""
        for test in self.tests:
            if test.term.constant and test.term.from_parameter and test.term.value is not True:
                return test
        return None


@frozen(eq=False)
class Conversion:
    """What a `conversion` declares beside its patterns. In an op's name, `*` is anything."""

    name: str
    location: Location
    is_partial: bool
    types: TypeConverter
    illegal: tuple[str, ...]
    legal: tuple[str, ...]
    retyped: tuple[str, ...]
    casts: tuple[Rule, ...]  # each replaces a `CAST`


@frozen
class Parameter:
    """A `param` of the file. `given` says whether the caller set it."""

    name: str
    value: str
    choices: tuple[str, ...]
    given: bool


class Origin(NamedTuple):
    """The file that patterns came from, for writing another that includes it."""

    name: str  # a shipped library's, or else an absolute path
    source: Source
    load: Callable[[Source], PatternSet]  # another file, with the same parameters and functions


@frozen(eq=False, repr=False, slots=False)
class PatternSet:
    """What `load_patterns` returns. It never changes, so modules and threads can share it."""

    name: str
    rules: tuple[Rule, ...]
    parameters: tuple[Parameter, ...] = ()
    skipped: tuple[str, ...] = ()
    """What `skip_unsupported` left out, each with its place and reason."""
    warnings: tuple[Remark, ...] = ()
    """What loaded but looks like a mistake, each with its place and a caret."""
    reload: Callable[[Mapping[str, str]], PatternSet] | None = None
    catalog: Catalog = field(default=SHIPPED, kw_only=True)
    origin: Origin | None = field(default=None, kw_only=True)
    phases: tuple[str, ...] = field(default=(), kw_only=True)
    """Their names, in the order in which they run."""
    conversions: tuple[Conversion, ...] = field(default=(), kw_only=True)
    options: tuple[str, ...] = field(default=(), kw_only=True)
    """The parameters that have no default. One is among `params` only if it was set."""
    unused_settings: tuple[tuple[str, str], ...] = field(default=(), kw_only=True)
    """Each value that could be given to an option that was not set, with the option's name."""
    has_python_functions: bool = field(default=False, kw_only=True)
    _derived: dict[object, Any] = field(factory=dict, init=False)

    @property
    def names(self) -> tuple[str, ...]:
        """The patterns, phase by phase, and highest priority first."""
        return tuple(dict.fromkeys(rule.name for rule in self.rules))

    @property
    def params(self) -> dict[str, str]:
        return {parameter.name: parameter.value for parameter in self.parameters}

    @property
    def phase(self) -> str | None:
        """The name of its phase, if it has just one."""
        return self.phases[0] if len(self.phases) == 1 else None

    @property
    def conversion(self) -> Conversion | None:
        """What its one phase declares, if that is a conversion."""
        return next((one for one in self.conversions if one.name == self.phase), None)

    @property
    def by_phase(self) -> tuple[PatternSet, ...]:
        """The sets that run one after another. Rules compete only within one of these."""
        return self._split if self.phases[1:] else (self,)

    @cached_property
    def _split(self) -> tuple[PatternSet, ...]:
        rules: dict[str | None, list[Rule]] = {name: [] for name in self.phases}
        for rule in self.rules:
            rules[rule.phase].append(rule)
        return tuple(
            evolve(self, rules=tuple(rules[phase]), phases=(phase,)) for phase in self.phases
        )

    @property
    def live_phases(self) -> list[PatternSet]:
        """Those of `by_phase` that convert, or have a rule which no parameter switches off."""
        return [
            pattern_set
            for pattern_set in self.by_phase
            if pattern_set.conversion or not all(rule.switched_off for rule in pattern_set.rules)
        ]

    def require(self, name: str) -> None:
        if name not in self.names:
            raise PdlError(f"{self.name} has no pattern '{name}'{suggestion(name, self.names)}")

    def only(self, name: str) -> PatternSet:
        """With no other pattern, and no other phase."""
        self.require(name)
        rules = tuple(rule for rule in self.rules if rule.name == name)
        return evolve(self.in_phase(rules[0].phase), rules=rules)

    def in_phase(self, name: str | None) -> PatternSet:
        phase = next(one for one in self.by_phase if one.phase == name)
        return evolve(phase, conversions=tuple(filter(None, [phase.conversion])))

    def derived(self, make: Callable[[Sequence[Rule]], _Derived]) -> _Derived:
        """What `make` builds from the rules, such as their matcher. It is built only once."""
        if make not in self._derived:
            self._derived[make] = make(self.rules)
        return self._derived[make]  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return f"<PatternSet {self.name}: {len(self.names)} patterns>"


def ranked(rules: Sequence[Rule], phases: Sequence[str] = ()) -> tuple[Rule, ...]:
    """In the order in which they are tried. The name breaks ties, so a file's order is of no
    account."""
    turns = {name: turn for turn, name in enumerate([None, *phases])}
    return tuple(sorted(rules, key=lambda rule: (turns[rule.phase], -rule.priority, rule.name)))
