"""The walks over terms and actions that several commands share."""

import pytest

import pdlpy
from pdlpy.rules import builtins as fn
from pdlpy.rules.parameters import assignments, open_choices, with_values
from pdlpy.rules.rule import is_python_rewrite, uses_rewriter
from pdlpy.rules.terms import ROOT, TRUE, literal, make_term
from pdlpy.rules.walks import CanonicalKeys, PathCondition, merge_annotations, paths, substitute


def rule_of(rewrite, before="", **options):
    text = f"{before}\npattern p priority 1 {{\nr = t.op(x) {{k = k}}\n{rewrite}\n}}"
    return pdlpy.parse_patterns(text, **options).rules[-1]


def test_substitution_folds_what_it_decides():
    uses = make_term(fn.OP_USES, ROOT)
    either = rule_of('where uses(r) + 1 == 2 or has(r, "a")\nerase r').tests[-1].term
    assert substitute(either, {uses: literal(1)}.get) is TRUE
    assert substitute(either, {uses: literal(2)}.get) is either.args[1]


def test_substitution_does_not_enter_what_it_puts_in():
    inner = make_term(fn.DEFINER, make_term(fn.OPERAND, ROOT, 0))
    assert substitute(make_term(fn.NAME, ROOT), {ROOT: inner}.get) is make_term(fn.NAME, inner)


def test_paths_go_through_then_first_and_keep_what_follows():
    rule = rule_of(
        """if uses(r) == 1 { if has(r, "q") { annotate r {a} } } else { annotate r {b} }
        annotate r {c}"""
    )

    def shown(step):
        return step.truth if isinstance(step, PathCondition) else step.attributes[0][0].value

    found = list(paths(rule.actions))
    assert [list(map(shown, path)) for path in found] == [
        [True, True, "a", "c"],
        [True, False, "c"],
        [False, "b", "c"],
    ]
    assert found[2][0].test.term is make_term(fn.NOT, found[0][0].test.term)
    assert list(paths(rule.actions, lambda condition: False)) == [rule.actions]


@pytest.mark.parametrize(
    ("rewrite", "lengths"),
    [
        ("annotate r {a = 1, b} annotate r {a = 2}", [2]),
        ('annotate r {"${string(k)}" = 1, a} annotate r {"${string(k)}" = 2}', [3]),
        ("annotate r {a} annotate definer(x) {b}", [1, 1]),
        ("annotate r {a} annotate r {attrs(definer(x))...}", [1, 0]),
    ],
)
def test_merging_annotations(rewrite, lengths):
    merged = merge_annotations(rule_of(rewrite).actions, with_computed_keys=True)
    assert [len(action.attributes) for action in merged] == lengths


def test_canonical_keys_ignore_places_and_the_numbers_of_variables():
    def key(used, before=""):
        made = f"let a = t.a(x) -> i32\nlet b = t.b(x) -> i32\nreplace r with {used}"
        rule = rule_of(f"{before}\n{made}")
        return CanonicalKeys().of(rule.actions), rule.actions[0].variable

    (first, variable), (second, other) = key("a"), key("a", before="s = t.other(x)\nroot r")
    assert variable is not other
    assert first == second != key("b")[0]


@pytest.mark.parametrize(
    ("rewrite", "expected"),
    [
        ("do change(r)", (True, True)),
        ("let v = true\nset v = fine(r)\nannotate r {a = v}", (False, False)),
        ('annotate r {a = outline("f", r)}', (True, False)),
    ],
)
def test_which_actions_are_given_the_rewriter(rewrite, expected):
    rule = rule_of(
        rewrite, constraints={"fine": lambda op: True}, rewrites={"change": lambda rw, op: None}
    )
    found = tuple(any(map(asks, rule.actions)) for asks in (uses_rewriter, is_python_rewrite))
    assert found == expected


def test_values_that_were_set_stay_set():
    patterns = pdlpy.parse_patterns("param a in (1, 2) = 1\nparam b in (3, 4) = 3")
    first = with_values(patterns, {"a": "2"})
    assert list(assignments(open_choices(first))) == [{"b": "3"}, {"b": "4"}]
    assert with_values(first, {"b": "4"}).params == {"a": "2", "b": "4"}
