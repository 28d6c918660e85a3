"""`tune` with the real compiler and runner, and a timer whose times follow from the tiles."""

import json
import math
import signal
import struct
import subprocess
import sys
import time
from random import Random

import pytest

import pdlpy
from benchmarks.networks import convolutions, mlp, transformer_block
from pdlpy.iree.tuning import numbers
from pdlpy.iree.tuning.space import Space
from tests.against_iree.gpu_configs import convolution, matmul
from tests.iree.models import GPU, HOST, TOOLS, fates, projection, saved, tools_with
from tests.support import TIME_LIMIT, cli

MLP = mlp(32, (32, 64, 128))
SPACE = """
param rows in (1, 2, 4, 32) = 1
pattern tiles priority 1 {
  mm = contraction "mk,kn->mn" (a, b, c)
  let pipeline = if rows == 32 then "NoSuchPipeline" else "DoubleTilingExpert"
  annotate mm { compilation_info = `#iree_codegen.compilation_info<
    lowering_config = #iree_cpu.lowering_config<distribution = [32, 32, 0],
      vector_common_parallel = [${rows}, 32, 0], vector_reduction = [0, 0, 1]>,
    translation_info = <pipeline = #iree_cpu.pipeline<${keyword(pipeline)}>>>` }
}"""
# Beside each binary, this leaves the rows of each dispatch's tile, or 0 for IREE's own.
COMPILER = r"""
text = sys.stdin.read()
if "-o" in sys.argv:
    rows = {}
    for name, body in re.findall(r"func.func @(\w+)(.*?)return", text, re.S):
        ours = re.search(r"linalg.matmul .*parallel = \[(\d+), 32, 0\], vector_reduction = \[0, 0, 1\]", body)
        rows[name] = int(ours[1]) if ours else 0
    json.dump(rows, open(sys.argv[-1] + ".rows", "w"))
sys.exit(subprocess.run([REAL, *sys.argv[1:]], input=text, text=True).returncode)
"""
READ = """
binary = next(word[9:] for word in sys.argv if word.startswith("--module=")) if sys.argv[2:] else ""
rows = json.load(open(binary + ".rows")) if binary else {}
"""
FIRST_GAINS = {0: 10, 1: 20, 2: 7, 4: 5}, {0: 10, 1: 20, 2: 9.9, 4: 11}


def timer(times, by_dispatch=True):
    return f"""{READ}
spent = {{name: table[rows[name]] for name, table in zip(sorted(rows), {times!r})}}
found = [dict(name="BM_main/real_time", real_time=sum(spent.values()), time_unit="ms")]
if "--dispatch_statistics=true" in sys.argv and {by_dispatch}:
    found += [dict(name="BM_main/" + n, real_time=t, time_unit="ms", calls=1) for n, t in spent.items()]
print(json.dumps(dict(benchmarks=found)))
"""


SPOILER = f"""{READ}
status = subprocess.run([REAL, *sys.argv[1:]]).returncode
if rows and rows[min(rows)] == 4:
    with open(sys.argv[-1].partition("@")[2], "r+b") as file:
        file.write(b"\\0\\0\\x80\\x40")
sys.exit(status)
"""


def tuned(folder, jobs=2, **scripts):
    tools = tools_with(folder, compile=COMPILER, **scripts)
    options = {"output": folder / "tuned.pdl", "iree": tools, "jobs": jobs, "budget": 1000}
    return pdlpy.tune(pdlpy.parse_patterns(SPACE), saved(folder, MLP), HOST, **options)


def winners(report):
    return [
        shape.params and shape.params["rows"]
        for shape in sorted(report.shapes, key=lambda s: s.dispatches)
    ]


@pytest.mark.slow
@pytest.mark.parametrize("by_dispatch", [True, False])
def test_each_shape_gets_its_fastest_unless_that_is_within_the_noise(by_dispatch, tmp_path):
    report = tuned(tmp_path, benchmark_module=timer(FIRST_GAINS, by_dispatch))
    assert winners(report) == ["4", None] and (report.before, report.after) == (0.02, 0.015)
    assert all(shape.tried == 4 and sum(shape.dropped.values()) == 1 for shape in report.shapes)
    assert str(report).startswith("Before: 20.0 ms. After: 15.0 ms, 1.33 times as fast.")
    rules = pdlpy.load_patterns(tmp_path / "tuned.pdl")
    assert rules.names == ("tuned_contraction_32x64x32_f32",) and "[4, 32, 0]" in report.text
    assert pdlpy.check(rules).passed and not pdlpy.convert(rules, to="tuning-spec").warnings
    built = pdlpy.compile(rules, tmp_path / "model.mlir", HOST, iree=TOOLS)
    assert fates(built) == [(rules.names[0], "kept")]


@pytest.mark.slow
def test_one_that_changes_the_numbers_is_dropped_and_takes_no_other_with_it(tmp_path):
    times = FIRST_GAINS[0], FIRST_GAINS[0]
    report = tuned(tmp_path, jobs=1, benchmark_module=timer(times), run_module=SPOILER)
    assert winners(report) == ["2", "4"] and "dropped 1: it changes the numbers" in str(report)


@pytest.mark.slow
def test_irees_own_choice_stays_if_nothing_beats_it(tmp_path):
    report = tuned(tmp_path, benchmark_module=timer([FIRST_GAINS[1]] * 2))
    assert winners(report) == [None, None] and report.before == report.after
    assert pdlpy.load_patterns(tmp_path / "tuned.pdl").names == ()


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_keeps_what_has_been_found(jobs, tmp_path):
    """The timer stalls once it has seen a winner twice."""
    seen = tmp_path / "seen"
    stalling = f"""{READ}
if os.path.exists({str(seen)!r}): open({str(seen)!r}, "a").write("!"); time.sleep(100)
if 2 in rows.values(): open({str(seen)!r}, "w")
{timer(FIRST_GAINS)}"""
    tools, output = (
        tools_with(tmp_path, compile=COMPILER, benchmark_module=stalling),
        tmp_path / "t.pdl",
    )
    files = saved(tmp_path, SPACE, "space.pdl"), saved(tmp_path, MLP)
    options = "-o", output, "--iree", tools, "--jobs", jobs, "--format", "json"
    command = map(str, [sys.executable, "-m", "pdlpy", "tune", *files, *options, "--", *HOST])
    with subprocess.Popen(list(command), stdout=subprocess.PIPE) as process:
        while process.poll() is None and not (seen.exists() and seen.read_text()):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        report = json.loads(process.communicate(timeout=TIME_LIMIT)[0])
    assert process.returncode == 130 and report["interrupted"] and report["after"] is None
    assert "[2, 32, 0]" in output.read_text() and len(pdlpy.load_patterns(output).names) == 1


@pytest.mark.slow
def test_with_the_real_timer_and_a_dynamic_size(tmp_path):
    model = saved(tmp_path, projection("f", 16, 32, depth=32, step=16))
    command = "tune", "cpu_tiles", model, "-o", tmp_path / "t.pdl", "--iree", TOOLS, "--budget", 1
    assert "give each argument with --input" in cli(*command, "--", *HOST).stderr
    inputs = "--input", "32x32xf16=0.5", "--input", "32x32xf16=0.25", "--format", "json"
    report = json.loads(cli(*command, *inputs, "--", *HOST).stdout)
    assert report["shapes"][0]["tried"] >= 1 and 0 < report["after"] <= report["before"]


@pytest.mark.parametrize(
    ("rules", "model", "options", "message"),
    [
        ("gpu_tiles", projection("f", 64, 64), ["--", *GPU], "no device here for the target hip"),
        ("cpu_tiles", MLP, ["--device", "hip", "--", *HOST], "hip is no device here"),
        ("cpu_tiles", MLP, ["--function", "g", "--", *HOST], "no public function 'g'"),
        ("arith", MLP, ["--", *HOST], "may only annotate"),
        pytest.param("rocm", MLP, ["--", *HOST], "nothing to tune", marks=pytest.mark.slow),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_what_stops_it_before_it_starts(rules, model, options, message, tmp_path):
    output = tmp_path / "t.pdl"
    done = cli("tune", rules, saved(tmp_path, model), "-o", output, "--iree", TOOLS, *options)
    assert done.returncode == 2 and message in done.stderr and not output.exists()


def test_the_points_around_one_are_all_points_with_the_nearest_first():
    text = "param a in (1, 2, 3) = 2  param b in (1, 2, 3, 4) = 1  param c in (5, 6) = 5"
    space = Space(pdlpy.parse_patterns(text, {"c": 6}))
    points = list(space.around(space.start))
    assert sorted(points) == [(a, b) for a in range(3) for b in range(4)]
    assert points[0] == (1, 0) and points[4:6] == [(1, 2), (1, 3)]
    assert space.rules_at((0, 3)).params == {"a": "1", "b": "4", "c": "6"}


@pytest.mark.parametrize(
    ("found", "agrees"),
    [
        ([100.01, 0.05, math.inf], True),
        ([100.0, 0.2, math.inf], False),
        ([100.0, math.nan, math.inf], False),
        ([100.0, 0.0, -math.inf], False),
        ([100.0, 0.0], False),
    ],
)
def test_numbers_agree_up_to_a_share_of_the_largest(found, agrees):
    old, new = (struct.pack(f"{len(one)}f", *one) for one in ([100.0, 0.0, math.inf], found))
    assert numbers.agree(pdlpy.parse_type("f32"), old, new) is agrees


@pytest.mark.parametrize(("name", "code"), [("f16", "e"), ("f32", "f"), ("f64", "d")])
def test_random_floats_have_the_size_that_is_asked_for(name, code):
    values = struct.unpack(
        f"999{code}", numbers.random_bytes(pdlpy.parse_type(name), 999, 0.5, True, 0)
    )
    assert min(values) < 0 < max(values) and all(1 / 16 <= abs(value) < 0.5 for value in values)


@pytest.mark.slow
@pytest.mark.parametrize("edges", ["shrink", "peel"])
@pytest.mark.parametrize(
    "model",
    [
        mlp(37, (30, 50, 10)),
        convolutions(11, (4, 24)),
        convolutions(11, (4, 24), channels_first=True),
        transformer_block(16, 2, 8, 32),
    ],
    ids=["odd sizes", "channels last", "channels first", "transformer"],
)
def test_cpu_tiles_compiles_and_keeps_the_numbers(model, edges, tmp_path):
    space = pdlpy.load_patterns("cpu_tiles", {"edges": edges})
    report = pdlpy.tune(space, saved(tmp_path, model), HOST, iree=TOOLS, budget=0.1)
    assert report.shapes and all(shape.tried and not shape.dropped for shape in report.shapes)


BATCHED = projection("f", 128, 640, depth=512, step=128)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("chip", "model"),
    [
        ("gfx942", matmul(512, 256, 1024).module),
        ("gfx942", matmul(256, 256, 256, "i8", "i32").module),
        ("gfx942", convolution().module),
        ("gfx942", BATCHED),
        ("gfx90a", matmul(256, 256, 256, "f32").module),
        ("gfx950", matmul(512, 256, 1024, "bf16").module),
        ("gfx1100", matmul(512, 256, 1024).module),
        ("gfx1201", matmul(512, 256, 1024).module),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_the_candidates_of_gpu_tiles_compile(chip, model, tmp_path, count=3):
    space, random = Space(pdlpy.load_patterns("gpu_tiles", {"arch": chip})), Random(chip + model)
    points = list(space.around(space.start))
    flags, binaries = [GPU[0], f"--iree-rocm-target={chip}"], set()
    for point in (points[0], *random.sample(points, 60)):
        rules, output = space.rules_at(point), tmp_path / "out.vmfb"
        if len(binaries) < count and pdlpy.find_matches(rules, pdlpy.parse_ir(model)):
            report = pdlpy.compile(rules, saved(tmp_path, model), flags, output=output, iree=TOOLS)
            assert [fate for _, fate in fates(report)] == ["kept"], (
                space.values(point),
                str(report),
            )
            binaries.add(output.read_bytes())
    assert len(binaries) == count
