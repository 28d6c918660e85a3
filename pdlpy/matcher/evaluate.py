"""Compiles terms to closures, which memoize their values in one environment for each op.

Terms are hash-consed, so `definer(operand(root, 0))` is one object in all the rules that have it,
and is the key under which its value is kept. Invariant: a value is memoized only if it depends on
the root alone. One with a free variable is worked out again each time, as the variable changes.
"""

from collections.abc import Callable
from types import NoneType
from typing import Any

from pdlpy import limits
from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.ir.implied import ImpliedValue
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import Op
from pdlpy.rules.model import Builtin, Calling, Term, Unproved
from pdlpy.rules.sorts import BOOL
from pdlpy.rules.terms import ROOT, strictly, when_absent

Environment = dict[Term | str, Any]  # the value of each term so far, the facts and the Rewriter
Code = Callable[[Environment], Any]

FACTS, REWRITER, USERS = "facts", "rewriter", "users"
_MANY_USES = 16
_STEPS = "steps"  # that the comprehension which is running has taken, with those inside it
_NOT_YET = object()
_UNUSUAL = frozenset((NoneType, Unproved))


def environment(op: Op, facts: SizeFacts) -> Environment:
    return {ROOT: op, FACTS: facts}


def evaluate(term: Term, env: Environment) -> Any:
    return (term.code or compiled(term))(env)


def compiled(term: Term) -> Code:
    if term.code is None:
        term.code = _compile(term)
    return term.code


def _compile(term: Term) -> Code:
    builtin, value = term.builtin, term.value
    if term.constant:
        return lambda _: value
    if builtin is None:
        return lambda env: env.get(term)
    if builtin.calling is Calling.STRICT and term.args and not term.free_variables:
        first, *others = term.args
        are_known = all(arg.constant and type(arg.value) not in _UNUSUAL for arg in others)
        if are_known and term.sort is builtin.result:
            return _of_one_argument(term, builtin, compiled(first), [arg.value for arg in others])
        if len(others) == 1:
            return _of_two_arguments(term, builtin, compiled(first), compiled(others[0]))
    if builtin.calling is Calling.LAZY and not term.free_variables:
        return _of_lazy_arguments(term, builtin)
    compute = _general(term, builtin)
    if term.free_variables or builtin.calling is Calling.WITH_REWRITER:
        return compute

    def remembered(env: Environment) -> Any:
        found = env.get(term, _NOT_YET)
        if found is _NOT_YET:
            found = env[term] = compute(env)
        return found

    return remembered


def _of_one_argument(term: Term, builtin: Builtin, argument: Code, constants: list[Any]) -> Code:
    """Nearly every term has this shape, so it gets one closure with `strictly` written out."""
    run, absent = builtin.evaluate, when_absent(term.sort)

    def code(env: Environment) -> Any:
        found = env.get(term, _NOT_YET)
        if found is _NOT_YET:
            found = argument(env)
            if found is None:
                found = absent
            elif type(found) is not Unproved:
                found = run(found, *constants)
            env[term] = found
        return found

    return code


def _of_two_arguments(term: Term, builtin: Builtin, left: Code, right: Code) -> Code:
    """Most of the other terms have this shape. `strictly` is left with the unusual values."""
    run, sort = builtin.evaluate, term.sort

    def code(env: Environment) -> Any:
        found = env.get(term, _NOT_YET)
        if found is _NOT_YET:
            first, second = left(env), right(env)
            if type(first) in _UNUSUAL or type(second) in _UNUSUAL:
                found = strictly(builtin, sort, (first, second))
            elif (found := run(first, second)) is None and sort is BOOL:
                found = False
            env[term] = found
        return found

    return code


def _of_lazy_arguments(term: Term, builtin: Builtin) -> Code:
    """`and`, `or` and `if`, which choose the arguments that get evaluated."""
    run, arguments = builtin.evaluate, term.args
    for argument in arguments:
        compiled(argument)

    def code(env: Environment) -> Any:
        found = env.get(term, _NOT_YET)
        if found is _NOT_YET:
            found = env[term] = run(lambda argument: argument.code(env), *arguments)
        return found

    return code


def _general(term: Term, builtin: Builtin) -> Code:
    arguments = list(map(compiled, term.args))
    match builtin.calling:
        case Calling.LAZY:
            return lambda env: builtin.evaluate(lambda arg: arg.code(env), *term.args)
        case Calling.SEARCH:
            return lambda env: search(term, env, lambda arg: evaluate(arg, env))
        case Calling.LOOP:
            return lambda env: loop(term, env, lambda arg: evaluate(arg, env))
        case Calling.WITH_FACTS | Calling.WITH_REWRITER:
            context = FACTS if builtin.calling is Calling.WITH_FACTS else REWRITER
            arguments.insert(0, lambda env: env[context])
    return lambda env: strictly(builtin, term.sort, [argument(env) for argument in arguments])


def search(term: Term, env: Environment, value_of: Callable[[Term], Any]) -> Any:
    """Try each user of a value. The first that passes stays bound, for the rewrite."""
    variable, used, condition = term.args
    value = value_of(used)
    if value is None or type(value) is Unproved:
        return value or False
    outcome: Any = False
    if USERS in env and value.use_count > _MANY_USES and not isinstance(value, ImpliedValue):
        users = env[USERS].candidates(term, value, env)
    else:
        users = dict.fromkeys(user for user, _ in value.uses)
    for user in users:
        env[variable] = user
        truth = value_of(condition)
        if truth is True:
            return True
        outcome = outcome or truth
    return outcome


def loop(term: Term, env: Environment, value_of: Callable[[Term], Any]) -> Any:
    """A comprehension. Loops inside it share its limit, so nesting cannot multiply the work."""
    if _STEPS in env:
        return _collect(term, env, value_of)
    env[_STEPS] = 0
    try:
        return _collect(term, env, value_of)
    finally:
        del env[_STEPS]


def _collect(term: Term, env: Environment, value_of: Callable[[Term], Any]) -> Any:
    """As in a written list, one absent item makes it absent. Else doubt is passed on."""
    variable, source, item, condition = term.args
    items = value_of(source)
    if type(items) is not tuple:
        return items
    found, doubt, length = [], None, 0
    for element in items:
        env[variable] = element
        env[_STEPS] += 1
        if env[_STEPS] > limits.LOOP_STEPS:
            raise MalformedError(f"a list takes more than the limit of {limits.LOOP_STEPS:,} steps")
        is_kept = value_of(condition)
        if is_kept is False:
            continue
        value = value_of(item) if is_kept is True else is_kept
        if value is None:
            return None
        if type(value) is Unproved:
            doubt = doubt or value
        length += len(value) if isinstance(value, tuple | str) else 1
        if length > limits.COMPUTED_LENGTH:
            raise MalformedError("this list is past the limit of its length")
        found.append(value)
    return doubt or tuple(found)
