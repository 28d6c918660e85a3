"""Several processes give what one gives, and they are used wherever that is safe."""

import os
import re
import signal
from random import Random

import pytest

import pdlpy
from benchmarks import contractions, graphs, rewriting, tuned
from benchmarks.transformer import transformer
from pdlpy.cli.commands import main
from pdlpy.dialects.registry import SHIPPED
from pdlpy.frontend.libraries import library_names
from pdlpy.rewrite.parallel import cuts, merge
from pdlpy.source import Source
from tests.rewrite.test_shortcuts import RULES, random_module
from tests.support import cli

SHARED, REDONE, NOT_TRIED = "shared", "redone in one process", "not tried"
BODIES = [body for body in RULES if not re.search(r"[ (]call\(", body)]  # those are never shared


def seen(patterns, text, **options):
    try:
        outcome = pdlpy.apply_to_text(patterns, text, **options)
    except pdlpy.PdlError as error:
        return str(error)
    warnings = [str(warning) for warning in (*outcome.ties, *outcome.refused)]
    written = outcome.settled and str(outcome)
    return written, list(outcome.steps.items()), warnings, outcome.settled, outcome.cycle


@pytest.fixture
def rounds(monkeypatch):
    """Small modules are shared too. This lists the answers of each round of workers that ends."""
    answers, side_by_side, outcome = [], merge._side_by_side, merge._outcome
    monkeypatch.setattr(cuts, "LEAST_SHARE", 20)
    monkeypatch.setattr(
        merge, "_side_by_side", lambda *a: answers.append(REDONE) or side_by_side(*a)
    )
    monkeypatch.setattr(merge, "_outcome", lambda *a: answers.append(SHARED) or outcome(*a))
    return answers


@pytest.fixture
def compare(rounds):
    """Holds several processes to one, and says how the run went."""

    def compare(patterns, text, jobs=(2, 3), **options):
        if isinstance(patterns, str):
            patterns = pdlpy.parse_patterns(patterns)
        expected, ways = seen(patterns, text, **options), set()
        assert not rounds
        for count in jobs:
            assert seen(patterns, text, jobs=count, **options) == expected
            ways.add(rounds[-1] if rounds else NOT_TRIED)
            rounds.clear()
        return " or ".join(sorted(ways))

    return compare


def rule(body, name="p", priority=1):
    return f"pattern {name} priority {priority} {{ root o {body} }}\n"


SWAP = rule("o = t.a(x) -> T replace o with t.b(t.c(x) -> T) -> T")
USE = '%r = "t.a"(%x) : (i32) -> i32'


def function(name, *lines):
    body = "".join(f"  {line}\n" for line in lines or [USE])
    return f"func.func @{name}(%x: i32) -> i32 {{\n{body}  return %r : i32\n}}\n"


def functions(*bodies):
    return "".join(function(f"f{number}", *body) for number, body in enumerate(bodies))


def indented(text):
    return re.sub(r"(?m)^(?=.)", "  ", text)


def in_module(text, attributes=""):
    return f"module{attributes} {{\n{indented(text)}}}\n"


F, G = function("f"), function("g")
SIX = functions(*[[USE]] * 6)


def random_rules(random):
    """In up to three phases, and with few priorities, so that there are ties."""
    phases = [
        "".join(
            rule(body, f"p{phase}_{number}", random.randrange(3))
            for number, body in enumerate(random.sample(BODIES, random.choice([1, 2, 3, 6, 10])))
        )
        for phase in range(random.choice([1, 1, 2, 3]))
    ]
    if len(phases) == 1:
        return phases[0]
    return "".join(f"phase n{number} {{\n{rules}}}\n" for number, rules in enumerate(phases))


def random_text(random):
    text = "".join(
        re.sub(r"@\w+", f"@f{number}", str(random_module(random)), count=1)
        for number in range(random.randint(3, 6))
    )
    return random.choice([text, in_module(text)])


@pytest.mark.parametrize("first", range(0, 120, 40))
@pytest.mark.slow
def test_random_rules_on_random_modules(compare, first):
    ways = []
    for seed in range(first, first + 40):
        random = Random(seed)
        rules, text = random_rules(random), random_text(random)
        ways.append(compare(rules, text, [2 + seed % 2], max_rewrites=400))
    assert ways.count(SHARED) >= 20


@pytest.mark.parametrize("library", library_names())
def test_each_shipped_library(compare, library):
    text = contractions.module(1, 40) + rewriting.foldable(600, 50) + tuned.dispatches(6)
    text += function("layers") + transformer(1).split("\n", 1)[1].rsplit("}", 1)[0]
    way = compare(pdlpy.load_patterns(library), in_module(text))
    is_whole = library in ("fusions", "cleanup", "demote", "wide_int")
    assert way == (NOT_TRIED if is_whole else SHARED)


@pytest.mark.parametrize("rules", [graphs.RULES, graphs.PDL_RULES], ids=["own", "pdl"])
def test_new_values_are_numbered_across_priorities(compare, rules):
    more = rule("o = bits.or(x, x) -> T replace o with bits.not(bits.not(x) -> T) -> T", priority=3)
    assert compare(rules + more * (rules is graphs.RULES), graphs.module(0, 9, 60)) == SHARED


GENERIC = '"func.func"() <{sym_name = "#", function_type = (i32) -> ()}> ({\n^bb0(%x: i32):\n'
GENERIC += f'  {USE}\n  "func.return"() : () -> ()\n}}) : () -> ()\n'
GENERICS = "".join(GENERIC.replace("#", name) for name in "fgh")
LOCATED = SIX.replace("(i32) -> i32", "(i32) -> !t loc(#here)")
LOOKS_LIKE_A_CUT = [
    "// func.func @no() {",
    '%s = "t.s"() {s = "\\nfunc.func @no"} : () -> i32',
    USE,
]
LAYOUTS = {
    "top level": (SIX, SHARED),
    "no last line end": (SIX.rstrip(), SHARED),
    "in a module": (in_module(SIX, " @m attributes {t.a = {b}}"), SHARED),
    "not indented": (f"module {{\n{SIX}}}\n", SHARED),
    "generic form": (f'"builtin.module"() ({{\n{indented(GENERICS)}}}) {{t.k}} : () -> ()\n', SHARED),
    "several modules": (in_module(F) + in_module(G) + in_module(F + G), SHARED),
    "nested modules": (in_module(in_module(F + G) * 3), SHARED),
    "CRLF": (in_module(SIX).replace("\n", "\r\n"), SHARED),
    "CRLF at first": (F.replace("\n", "\r\n") + SIX, SHARED),
    "a byte-order mark": ("\ufeff" + SIX, SHARED),
    "a byte-order mark and a module": ("\ufeff" + in_module(SIX), SHARED),
    "other bytes": (f"// é\n{F}// \U0001f600\n{SIX}".encode() + b"// \xff\n", SHARED),
    "aliases around": (f'!t = i32\n{LOCATED}#here = loc("a":1:2)\n', SHARED),
    "aliases around a module": (f'!t = i32\n{in_module(LOCATED)}#here = loc("a":1:2)\n', SHARED),
    "resources": (SIX + '{-#\n  dialect_resources: {builtin: {w: "0x00"}}\n#-}\n', SHARED),
    "strings and comments": (functions(*[LOOKS_LIKE_A_CUT] * 4), SHARED),
    "names of an earlier run": (SIX + function("g", USE.replace("%r", "%pdl_41"), USE), SHARED),
    "declarations": (f"func.func private @a()\n{SIX}func.func private @b()\n", SHARED),
    "one function": (function("f", *[USE.replace("%r", f"%r{n}") for n in range(9)], USE), NOT_TRIED),
    "parts": (f"{F}// -----\n{F}// -----\n{F}", NOT_TRIED),
    "an alias between": (f"{F}#a = 1\n{SIX}#a = 2\n{G}", REDONE),
    "an alias before a cut": (f"#a = 1\n{F}#b = 1\n{G}#b = 2\n", REDONE),
    "a part after the module": (f'{in_module(SIX)}// -----\n"t.v"() : () -> ()\n', REDONE),
    "a value at the top": (f'%v = "t.v"() : () -> i32\n{SIX}%v = "t.v"() : () -> i32\n{G}', REDONE),
    "a module with arguments": (f'"builtin.module"() ({{\n^bb0(%v: i32):\n{SIX}}}) : () -> ()\n', REDONE),
    "a cut in an unknown op": (f'"t.holder"() ({{\n{SIX}}}) : () -> ()\n', REDONE),
    "a cut in a nested module": (f"module {{\nmodule {{\n{SIX}}}\n}}\n", REDONE),
    "a cut between modules": (f"module {{\n{F}{G}}}\nmodule {{\n{SIX}}}\n", REDONE),
    "an op after the module": (in_module(SIX) + '"t.last"() : () -> ()\n', REDONE),
    "a second block": (f"module {{\n{SIX}^bb1:\n{F}}}\n", REDONE),
    "a value not defined": (SIX + function("g", USE.replace("%x", "%y")), REDONE),
    "an op that cannot be read": (function("g", USE.replace("(i32)", "()")) + SIX, REDONE),
    "cut off": (in_module(SIX)[:-2], NOT_TRIED),
}  # fmt: skip


@pytest.mark.parametrize(("text", "way"), LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.slow
def test_layouts(compare, text, way):
    assert compare(SWAP, text) == way


@pytest.mark.slow
def test_damaged_text(compare):
    patterns, random = pdlpy.parse_patterns(SWAP), Random(0)
    slips = [
        "",
        "",
        "{",
        "}",
        "\n}\n",
        '"',
        "(",
        ",\n",
        "\n#a = 1\n",
        "// -----\n",
        "\r",
        "\0",
        "%v = ",
    ]
    for _ in range(80):
        text = random.choice(
            [SIX, in_module(SIX), f"!t = i32\n{in_module(LOCATED)}#here = loc(0)\n"]
        )
        at = random.choice([found.start() for found in re.finditer(r"\n|(?<=\n)|[{}]", text)])
        compare(patterns, text[:at] + random.choice(slips) + text[at + random.randrange(2) :], [3])


def test_an_op_that_is_read_only_because_another_share_needs_uses(compare):
    unread = '%r = "stablehlo.reduce"(%x) : () -> i32'
    text = functions([USE], ['%r = "t.z"(%x) : (i32) -> i32'], [unread])
    assert "cannot read this" in seen(pdlpy.parse_patterns(SWAP), text)
    assert compare(SWAP, text, [3]) == REDONE
    assert compare(SWAP, text.replace("() -> i32", "(i32) -> i32"), [3]) == SHARED


CALLS = functions(*[["%r = func.call @last(%x) : (i32) -> i32"]] * 4) + function("last")
MODULE = 'enclosing(o, "builtin.module")'
REACHES = {
    "an attribute of the module": ('o = t.a(_) annotate o { k = inherited(o, "t.k") }', SHARED),
    "a note on each function": ("o = func.func() annotate o { t.seen }", SHARED),
    "a note on the function around": ('o = t.a(_) annotate parent(o) { t.seen }', SHARED),
    "a note on a call": ("o = func.call(_) annotate o { t.seen }", SHARED),
    "another callee": ('o = func.call(_) annotate o { callee = symbol("f0") }', REDONE),
    "a callee": ("o = func.call(_) where name(callee(o)) == \"func.func\" annotate o { t.k }", REDONE),
    "a new call": ('o = t.a(x) -> T replace o with call("kernel", x)', NOT_TRIED),
    "an outline": ('o = t.a(x) -> T replace o with call(outline("part", o, x), x)', NOT_TRIED),
    "erasing functions": ("o = func.func() erase o", REDONE),
    "renaming a function": ('o = func.func() {sym_name = "f"} annotate o { sym_name = "last" }', REDONE),
    "a new op beside functions": ("o = func.func() let n = t.new() -> i32 annotate o { t.seen }", REDONE),
    "the module as a root": ("o = builtin.module() annotate o { t.seen }", REDONE),
    "any op as a root": ("o = _(...) annotate o { t.seen }", REDONE),
    "a refusal at the module": ("o = builtin.module() annotate o { sym_visibility = 1 }", REDONE),
    "a note on the module": (f"o = t.a(_) annotate {MODULE} {{ t.seen }}", REDONE),
    "the module's last op": (f"o = t.a(_) annotate o {{ k = name(terminator({MODULE}, 0)) }}", REDONE),
}  # fmt: skip


@pytest.mark.parametrize(("body", "way"), REACHES.values(), ids=REACHES)
@pytest.mark.slow
def test_rules_that_reach_out_of_a_function(compare, body, way):
    assert (
        compare(
            rule(body),
            in_module(GENERICS + SIX + CALLS.replace("@f", "@c"), " attributes {t.k = 7}"),
        )
        == way
    )


def test_a_symbol_whose_user_is_in_another_share(compare):
    inner = in_module(function("inner"), " @holder")
    user = function("user", '%r = "t.run"(%x) {what = @holder::@inner} : (i32) -> i32')
    erase = rule('o = func.func() {sym_name = "inner"} erase o')
    text = inner + SIX + user
    assert "is still used" in seen(pdlpy.parse_patterns(erase), text)[2][0]
    assert compare(erase, text) == REDONE


def test_a_callee_within_the_share(compare):
    look = rule("o = func.call(_) annotate o { t.k = name(callee(o)) }")
    assert compare(look, in_module(CALLS) * 3) == SHARED


def test_refusals_name_new_values_and_true_lines(compare):
    rules = SWAP + rule("o = t.c(_) erase o", "drop") + rule("o = t.b(x) annotate o { k }", "one")
    rules += rule("o = t.b(x) annotate o { l }", "other")
    warnings = seen(pdlpy.parse_patterns(rules), in_module(SIX))[2]
    assert len(warnings) == 12
    assert re.search(r":23:\d+: warning: drop .*%pdl_0\b.* line 23", warnings[-1])
    assert compare(rules, in_module(SIX)) == SHARED


def test_a_message_that_may_have_been_cut_short(compare):
    wait = rule('o = t.c(x) require uses(x) == 9 else "wait..." annotate o { k }', "wait")
    assert compare(SWAP + wait, SIX) == REDONE


def test_ops_in_the_regions_of_new_ops_take_their_turns_later_first(compare):
    wrapped = "t.wrap({}) -> T ^(v: T) {{ t.end(t.in(v) -> T) }}".format
    rules = rule(f"o = t.a(x) -> T replace o with {wrapped(wrapped(wrapped('x')))}", priority=2)
    rules += rule("o = t.in(x) -> T replace o with t.out(x) -> T", "inner")
    made = re.findall(r'(\d+) = "t.out"', seen(pdlpy.parse_patterns(rules), SIX)[0])
    assert list(map(int, made)) == list(range(71, 53, -1))
    assert compare(rules, SIX) == SHARED


def test_each_phase_names_its_values_before_the_next(compare):
    later = rule("o = t.c(x) -> T replace o with t.d(x) -> T", "later")
    assert compare(f"phase one {{ {SWAP} }} phase two {{ {later} }}", SIX) == SHARED


def test_a_refusal_is_lifted_whether_or_not_another_share_calls_for_a_sweep(compare):
    copy = rule('o = t.u(_) annotate o { k = attr(parent(o), "t.k") }', "copy", 2)
    rules = copy + rule("o = func.func() annotate o { t.k = 1 }", "note")
    rules += rule("o = t.b(x) replace o with x", "drop")
    text = function("f", USE.replace("t.a", "t.u")) + function("g", USE.replace("t.a", "t.b"))
    assert "(%x) {k = 1" in seen(pdlpy.parse_patterns(rules), text)[0]
    assert compare(rules, text) == SHARED


def test_a_match_that_only_a_sweep_finds_gets_its_name_last(compare):
    """The rule sees a change at a distance, in the function that has the first turn otherwise."""
    far = 'o = t.far(x) -> T where inherited(o, "t.k") == 1 replace o with t.near(x) -> T'
    rules = rule(far, "far", 3) + rule("o = func.func() annotate o { t.k = 1 }", "note", 2) + SWAP
    text = F + function("g", USE.replace("t.a", "t.far"))
    assert '%pdl_2 = "t.near"' in seen(pdlpy.parse_patterns(rules), text)[0]
    assert compare(rules, text) == SHARED


def test_a_root_keeps_its_turn_though_it_matches_a_higher_priority_by_then(compare):
    far = 'o = t.a(x) -> T where inherited(o, "t.k") == 1 replace o with t.near(x) -> T'
    note = rule('o = func.func() {sym_name = "f"} annotate o { t.k = 1 }', "note", 2)
    middle = rule("o = t.m(x) -> T replace o with t.n(x) -> T", "middle", 1)
    rules = rule(far, "far", 3) + note + middle + rule("o = t.a(x) replace o with x", priority=0)
    text = F + function("g", USE.replace("t.a", "t.m"))
    assert '%pdl_1 = "t.near"' in seen(pdlpy.parse_patterns(rules), text)[0]
    assert compare(rules, text) == SHARED


@pytest.mark.parametrize("limit", [1, 3, 5, 6, 7])
@pytest.mark.slow
def test_the_limit_is_for_all_shares_together(compare, limit):
    assert compare(SWAP, SIX, max_rewrites=limit) == (SHARED if limit > 6 else REDONE)


def test_the_limit_on_new_ops_is_too(compare):
    many = rule("o = t.a(x) for n in range(100) { let b = t.b(x) -> i32 } replace o with x")
    assert compare(many, SIX, [3], max_rewrites=20) == REDONE
    assert compare(many, SIX, [3], max_rewrites=30) == SHARED


def test_python_functions_run_once_and_in_this_process(compare):
    callers = []

    def noted(op: pdlpy.Op) -> bool:
        callers.append(os.getpid())
        return True

    text = rule("o = t.a(_) where noted(o) annotate o { k }")
    patterns = pdlpy.parse_patterns(text, constraints={"noted": noted})
    assert compare(patterns, SIX) == NOT_TRIED
    assert set(callers) == {os.getpid()}


def test_with_no_process_to_spare_or_no_fork_one_does_it_all(compare, monkeypatch):
    def fail():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", fail)
    assert compare(SWAP, SIX) == REDONE
    monkeypatch.delattr(os, "fork")
    assert compare(SWAP, SIX) == NOT_TRIED


def test_a_killed_worker_is_an_error_and_no_doubt(rounds, monkeypatch):
    parent, rewrite = os.getpid(), merge.rewrite

    def fatal(share, **options):
        if os.getpid() != parent:
            signal.raise_signal(signal.SIGKILL)
        return rewrite(share, **options)

    monkeypatch.setattr(merge, "rewrite", fatal)
    assert "a worker process was killed" in seen(pdlpy.parse_patterns(SWAP), SIX, jobs=2)


@pytest.mark.parametrize("seed", range(12))
def test_the_command_says_the_same(rounds, seed, tmp_path, capfdbinary):
    random = Random(seed)
    (tmp_path / "r.pdl").write_text(random_rules(random))
    (tmp_path / "m.mlir").write_text(random_text(random))
    words = ["apply", str(tmp_path / "r.pdl"), str(tmp_path / "m.mlir"), "--max-rewrites", "300"]
    runs = [(main([*words, "--jobs", jobs]), *capfdbinary.readouterr()) for jobs in "123"]
    assert runs[0] == runs[1] == runs[2]
    assert rounds


def test_a_large_module_on_standard_input():
    text = rewriting.foldable(9_000)
    assert cuts.guess_cuts(Source(text, ""), SHIPPED.find, 3)
    one, three = (cli("apply", "arith", "-", "--jobs", jobs, input=text) for jobs in (1, 3))
    assert (three.returncode, three.stdout, three.stderr) == (0, one.stdout, one.stderr)


def shares(sizes, jobs):
    """Sizes are in thousands of characters."""
    text = "".join(
        function(f"f{n}", *["// " + "." * 994] * size, USE) for n, size in enumerate(sizes)
    )
    found = cuts.guess_cuts(Source(text, ""), SHIPPED.find, jobs)
    return found and [round((b - a) / 10_000) * 10 for a, b in zip(found.edges, found.edges[1:])]


@pytest.mark.parametrize(
    ("sizes", "jobs", "expected"),
    [
        ([10] * 60, 3, [200, 200, 200]),
        ([10] * 32, 64, [110, 100, 110]),
        ([10] * 15, 2, None),
        ([10] * 5 + [900], 4, None),
        ([10] * 30 + [900], 2, [300, 900]),
        ([600] + [10] * 60, 3, [600, 300, 300]),
    ],
)
def test_shares_are_balanced_and_worth_a_process(sizes, jobs, expected):
    assert shares(sizes, jobs) == expected


def test_weights_are_not_worth_sending():
    weights = f'%r = "t.w"() {{w = "{"5A" * 500_000}"}} : () -> i32'
    assert not cuts.guess_cuts(Source(functions(*[[weights]] * 3), ""), SHIPPED.find, 2)
