"""Input past a limit is refused, and odd input below it is read, under a cap on memory and CPU."""

import resource

import pytest

from pdlpy import limits
from tests.support import cli

ASKS = "pattern p priority 1 { o = t.a(...) {k = _} -> (types...) annotate o { seen } }"
MANY = 200_000


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def outcome(folder, rules, ir):
    (folder / "r.pdl").write_text(rules)
    done = cli("apply", folder / "r.pdl", "-", input=ir, preexec_fn=capped)
    assert "Traceback" not in done.stderr
    return done.returncode, done.stderr


def attribute(text):
    return f'"t.a"() {{k = {text}}} : () -> ()'


def regions(depth):
    return '"t.r"() ({\n' * depth + attribute("1") + "\n}) : () -> ()" * depth


def aliases(count, body):
    return (
        "#a0 = 1\n"
        + "".join(f"#a{n + 1} = {body.format(f'#a{n}')}\n" for n in range(count))
        + attribute(f"#a{count}")
    )


def doubling(declare, use, count=60):
    return "".join(declare.format(n + 1, n) + "\n" for n in range(count)) + use.format(count)


def nested(depth):
    return "t.r() ^() { " * depth + "t.a()" + " }" * depth


DEEPEST = limits.ATTRIBUTE_DEPTH
REFUSED_IR = {
    "regions": regions(limits.REGION_DEPTH + 1),
    "arrays": attribute("[" * MANY + "]" * MANY),
    "dictionaries": attribute("{a =\n" * MANY),
    "braces": "t.a " + "{\n" * MANY,
    "attribute": attribute("[" * (DEEPEST + 1) + "]" * (DEEPEST + 1)),
    "type": attribute("tuple<" * (DEEPEST + 1) + "i1" + ">" * (DEEPEST + 1)),
    "alias chain": aliases(5_000, "{0}"),
    "alias growth": aliases(60, "[{0}, {0}]"),
    "alias use": aliases(18, "[{0}, {0}]").replace("k = #a18", f"k = [{'#a18, ' * 10_000}1]"),
    "results": "%0:99999999999 = t.a",
    "digits": attribute("9" * MANY),
}
REFUSED_RULES = {
    "brackets": "const A = " + "[" * 20_000 + "]" * 20_000,
    "not": "const A = " + "not " * 20_000 + "true",
    "sum": "pattern p priority 1 { o = t.a(x: _[M]) where M" + " + M" * 5_000 + " > 0 }",
    "ops": "pattern p priority 1 { o = " + "t.a(" * 5_000 + ")" * 5_000 + " }",
    "named ops": "pattern p priority 1 {"
    + "".join(f" o{n + 1} = t.a(o{n})" for n in range(2_000))
    + " }",
    "blocks": "if true {" * 5_000 + "}" * 5_000,
    "constants": doubling("const A{1} = A{0} + 1", "const A{0} = 1", 5_000),
    "families": "".join(f"for i{n} in range(1000) {{" for n in range(4)) + "}" * 4,
    "family of patterns": "for i in range(10000) { for j in range(10000) { pattern p_${i}_${j} priority 1 { o = t.a() } } }",
    "range": "const A = range(1000000000000)",
    "defs": "def f0(x) = x\n"
    + doubling("def f{0}(x) = f{1}(x) + f{1}(x)", "const A = f{0}(0)", 30),
    "constraints": "constraint c0(x) { }\n"
    + doubling(
        "constraint c{0}(x) {{ where c{1}(x), c{1}(x) }}",
        "pattern p priority 1 {{ o = t.a() where c{0}(o) }}",
        40,
    ),
    "strings": 'const S0 = "ab"\n' + doubling('const S{0} = "${{S{1}}}${{S{1}}}"', ""),
    "lists": "const L0 = [1]\n" + doubling("const L{0} = [L{1}, L{1}]", "const A = `${{L{0}}}`"),
    "numbers": "const N0 = 3\n" + doubling("const N{0} = N{1} * N{1}", ""),
    "matched regions": f"pattern p priority 1 {{ o = {nested(limits.BODY_DEPTH + 1)} }}",
    "new regions": f"pattern p priority 1 {{ o = t.a() replace o with {nested(5_000)} }}",
    "commutative": "pattern p priority 1 { o = "
    + "commutative t.a(x, " * 20
    + "x"
    + ")" * 20
    + " }",
}
READ_IR = {
    "regions": regions(limits.REGION_DEPTH),
    "attribute": attribute("[" * (DEEPEST - 1) + "]" * (DEEPEST - 1)),
    "locations": "#l0 = loc(unknown)\n"
    + doubling("#l{0} = loc(fused[#l{1}, #l{1}])", "", 5_000)
    + attribute("1")
    + " loc(#l5000)",
    "one line of ops": " ".join(f'%{n} = "t.b"() : () -> i1' for n in range(30_000))
    + " "
    + attribute("1"),
    "one line of operands": f"%x = t.b\nt.c {', '.join(['%x'] * MANY)}\n" + attribute("1"),
    "one line of names": f"%x = t.b\nt.c {'%x ' * MANY}\n" + attribute("1"),
    "lines of operands": "%x = t.b\nt.c (" + "%x,\n" * MANY + "%x) : i1 -> %x\n" + attribute("1"),
    "lines without brackets": "%x = t.b\nt.c " + "%x,\n" * MANY + "%x\n" + attribute("1"),
    "spaces": "t.b x" + " " * 1_000_000 + "y\n" + attribute("1" + " " * 1_000_000),
    "words": "t.b " + "word " * MANY + "\n" + attribute("1"),
    "comments": "// c\n" * MANY + attribute("1"),
    "escapes": attribute('"' + '\\"' * MANY + "\\\\" * MANY + '"'),
    "strings": attribute("#t.a<" + '"s" ' * MANY + ">"),
    "sibling regions": '"t.b"() (' + "{}, " * 50_000 + "{}) : () -> ()\n" + attribute("1"),
    "parts": "// -----\n" * MANY + attribute("1"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", REFUSED_IR)
def test_ir_past_a_limit_is_refused(tmp_path, name):
    status, message = outcome(tmp_path, ASKS, REFUSED_IR[name])
    assert (status, "limit of" in message, message.startswith("<stdin>:")) == (2, True, True), (
        message
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", REFUSED_RULES)
def test_rules_past_a_limit_are_refused(tmp_path, name):
    status, message = outcome(tmp_path, REFUSED_RULES[name], "")
    assert (status, "limit of" in message, "r.pdl:" in message) == (2, True, True), message


@pytest.mark.slow
@pytest.mark.parametrize("name", READ_IR)
def test_odd_ir_below_the_limits_is_read(tmp_path, name):
    status, message = outcome(tmp_path, ASKS, READ_IR[name])
    assert (status, "1 op annotated" in message) == (0, True), message


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    ['"' + '\\"' * MANY, '"' + "${" * MANY, "`" + "x" * MANY],
    ids=["escapes", "holes", "backtick"],
)
def test_an_unclosed_string_is_refused_in_both_readers(tmp_path, text):
    assert "never closed" in outcome(tmp_path, f"const A = {text}", "")[1]
    assert "never closed" in outcome(tmp_path, ASKS, f't.a "{text[1:]}')[1]


@pytest.mark.parametrize(("count", "message"), [(2, "includes itself"), (100, "limit of")])
def test_includes_cannot_cycle_or_nest_without_end(tmp_path, count, message):
    for number in range(count):
        (tmp_path / f"{number}.pdl").write_text(f'include "{(number + 1) % count}.pdl"')
    assert message in outcome(tmp_path, 'include "0.pdl"', "")[1]


def test_regions_at_the_limit_are_matched_and_made(tmp_path):
    depth = limits.BODY_DEPTH
    rules = f"pattern p priority 1 {{ o = {nested(depth)} replace o with {nested(depth).replace('t.r', 't.s')} }}"
    assert "1 op rewritten" in outcome(tmp_path, rules, regions(depth))[1]


def test_a_long_region_in_a_rule_loads(tmp_path):
    lines = "".join(f"s{n} = t.a() " for n in range(1_500))
    rules = f"pattern p priority 1 {{ o = t.r() ^() {{ {lines} t.end() }} }}"
    assert outcome(tmp_path, rules, regions(1))[0] == 0
