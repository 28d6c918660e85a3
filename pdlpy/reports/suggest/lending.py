"""Finds the rule whose attributes a draft starts from, and what speaks against them at its op."""

from collections.abc import Callable, Iterator, Sequence

from attrs import evolve

from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.ir.nodes import Op
from pdlpy.matcher.compiler import evaluate
from pdlpy.matcher.environment import Environment
from pdlpy.matcher.misses import Miss, Misses
from pdlpy.matcher.tree import Match, Matcher
from pdlpy.records import frozen
from pdlpy.reports.configs import Settings, has_kernel, is_for_a_gpu, tile_problems
from pdlpy.reports.reasons import Reasons
from pdlpy.reports.suggest.subject import meaning_of, size_of
from pdlpy.rewrite.perform import Planner
from pdlpy.rewrite.refusal import RefusedError
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings import meaning_asked
from pdlpy.rules.meanings.regrouping import is_layout_size
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Annotate, PatternSet, Rule, Test, all_actions
from pdlpy.rules.terms import ROOT, subterms

_OF_SIZES = (*fn.SIZES, fn.DIM)
_OF_THE_ROOT = (fn.IS_READ, fn.NAME, fn.OPERAND_COUNT)
_OF_LOOPS = ("strides", "dilations", "loop_count", "loop_dim", "loop_order", "masked")


@frozen
class Loan:
    rule: Rule
    settings: Settings
    problems: list[str]  # why they cannot be expected to work for the op
    differences: list[str]  # the rule's other conditions that the op fails
    kept: list[Test]  # those that it meets, and that a draft's match does not say
    required: list[Test]  # the rule's own `require`, which an edited draft must still meet


def loans(patterns: PatternSet, op: Op, facts: SizeFacts) -> Iterator[Loan]:
    """From each rule that annotates this kind of op, nearest first."""
    matcher, meaning = patterns.derived(Matcher), meaning_of(op)
    rules = []
    for rule in filter(_can_lend, matcher.candidates(op.name)):
        asked = rule.graph.root_meaning
        if asked is None or (meaning and asked.keyword == meaning.keyword):
            rules.append(rule)
    matching = [
        Miss(match.rule, (), 0) for match in matcher.matches(op, facts) if match.rule in rules
    ]
    misses, env = Misses(rules, facts).at(op)
    for miss in (*matching, *misses):
        try:
            plan = Planner().plan(Match(evolve(miss.rule, requires=()), op, env))
        except RefusedError:
            continue
        if settings := plan.annotated.get(op):
            yield _loan(miss, settings, op, env, facts)


def _can_lend(rule: Rule) -> bool:
    if rule.veto or rule.switched_off or any(test.term.variables for test in rule.tests):
        return False
    return any(
        isinstance(action, Annotate) and action.op is ROOT for action in all_actions(rule.actions)
    )


def _loan(miss: Miss, settings: Settings, op: Op, env: Environment, facts: SizeFacts) -> Loan:
    rule, words = miss.rule, Reasons(miss.rule, env)
    grave = [test for test in miss.failed if _is_grave(test.term, has_kernel(settings))]
    has_its_layout = not any(_asks(test.term, _is_layout) for test in miss.failed)
    if has_its_layout:  # else they would speak of other sizes
        grave += [test for test in rule.requires if evaluate(test.term, env) is not True]
    problems = list(map(words.reason, grave))
    meaning = meaning_of(op)
    if found := meaning and meaning.found(op):
        loops = [size_of(op, found.along(loop)[0], facts) for loop in found.form.loops]
        # A config goes by the loops' true order, which only a few named convolutions have apart.
        letters = found.order or found.form.letters
        loops = [loops[found.form.letters.index(letter)] for letter in letters]
        is_known = has_its_layout and any(_asks(test.term, _is_form) for test in rule.tests)
        if not (problems and is_known and has_kernel(settings)):
            problems += tile_problems(settings, loops, letters, is_known)
    differences = [words.reason(test) for test in miss.failed if test not in grave]
    others = (test for test in rule.tests if not is_in_a_draft(test.term))
    kept = [test for test in others if evaluate(test.term, env) is True]
    # One that a constraint makes is about the rule's own config, and not about the draft's.
    own = (test for test in rule.requires if not (test.via and is_for_a_gpu(settings)))
    required = [test for test in own if evaluate(test.term, env) is True]
    return Loan(rule, settings, _once(problems), _once(differences), kept, required)


def _once(items: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(items))


def _asks(test: Term, is_wanted: Callable[[Term], bool]) -> bool:
    return any(map(is_wanted, subterms([test])))


def _is_form(part: Term) -> bool:
    """A comparison with one layout."""
    return part.builtin is fn.SAME and meaning_asked(part.args[0]) is not None


def _is_layout(part: Term) -> bool:
    return meaning_asked(part) is not None or part.builtin in (fn.RANK, fn.OPERAND_COUNT)


def _is_size(part: Term) -> bool:
    return part.builtin in _OF_SIZES or is_layout_size(part)


def _is_grave(test: Term, for_a_kernel: bool) -> bool:
    """A config needs its layout, dtypes and divisors. A kernel may need anything but a bound."""
    if _asks(test, lambda part: _is_layout(part) or part.builtin in (fn.DTYPE, fn.MOD)):
        return True
    is_bound = test.builtin in (fn.LE, fn.LT) and _asks(test, _is_size)
    return for_a_kernel and not is_bound


def is_in_a_draft(test: Term) -> bool:
    """Whether the match of a draft settles it, being about the root's kind and shape."""

    def is_settled(part: Term) -> bool:
        subject = part.args[0] if part.args else None
        if part.builtin in (fn.DTYPE, fn.RANK, fn.DIM) and subject and subject.args:
            value = subject.args[0]
            return value.builtin is fn.OPERAND and value.args[0] is ROOT
        is_of_loops = part.builtin and part.builtin.wording.spelling in _OF_LOOPS
        is_plain = part.builtin in _OF_THE_ROOT or _is_size(part) or meaning_asked(part)
        return subject is ROOT and bool(is_plain or is_of_loops)

    return test.constant or _asks(test, is_settled)
