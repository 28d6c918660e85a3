"""Compiles terms to closures, which keep what they find in one environment for each op."""

from collections.abc import Callable
from typing import Any

from pdlpy.facts.sizes.inference import SizeFacts
from pdlpy.ir.nodes import Op
from pdlpy.rules.terms import ROOT, Function, Term, Unproved, strictly

Environment = dict[Any, Any]
Code = Callable[[Environment], Any]

FACTS, REWRITER = "facts", "rewriter"
_NOT_YET = object()


def environment(op: Op, facts: SizeFacts) -> Environment:
    return {ROOT: op, FACTS: facts}


def evaluate(term: Term, env: Environment) -> Any:
    return (term.code or compiled(term))(env)


def compiled(term: Term) -> Code:
    if term.code is None:
        term.code = _compile(term)
    return term.code


def _compile(term: Term) -> Code:
    function, value = term.function, term.value
    if term.constant:
        return lambda _: value
    if function is None:
        return lambda env: env.get(term)
    if function.mode == "strict" and not term.variables:
        first, *others = term.args or (ROOT,)
        plain = all(arg.constant and arg.value is not None for arg in others)
        if plain and term.args and not any(type(arg.value) is Unproved for arg in others):
            return _of_one_argument(term, function, compiled(first), [a.value for a in others])
    compute = _general(term, function)
    if term.variables or function.mode == "rewrite":
        return compute

    def remembered(env: Environment) -> Any:
        found = env.get(term, _NOT_YET)
        if found is _NOT_YET:
            found = env[term] = compute(env)
        return found

    return remembered


def _of_one_argument(term: Term, function: Function, argument: Code, constants: list[Any]) -> Code:
    """Nearly every term has this shape, so it gets one closure with `strictly` written out."""
    run, absent = function.run, False if function.result == "bool" else None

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


def _general(term: Term, function: Function) -> Code:
    arguments = list(map(compiled, term.args))
    match function.mode:
        case "lazy":
            return lambda env: function.run(lambda arg: arg.code(env), *term.args)
        case "search":
            return lambda env: search(term, env, lambda arg: evaluate(arg, env))
        case "contextual" | "rewrite":
            context = FACTS if function.mode == "contextual" else REWRITER
            arguments.insert(0, lambda env: env[context])
    return lambda env: strictly(function, [argument(env) for argument in arguments])


def search(term: Term, env: Environment, value_of: Callable[[Term], Any]) -> Any:
    """Try each user of a value. The first that passes stays bound, for the rewrite."""
    variable, used, condition = term.args
    value = value_of(used)
    if value is None or type(value) is Unproved:
        return value or False
    outcome: Any = False
    for user in dict.fromkeys(user for user, _ in value.uses):
        env[variable] = user
        truth = value_of(condition)
        if truth is True:
            return True
        outcome = outcome or truth
    return outcome
