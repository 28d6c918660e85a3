"""What `pdlpy tune cpu_tiles` gains on this machine's CPU, beside IREE's own ways to go faster."""

import json
import re
import subprocess
from statistics import median

from benchmarks import networks
from benchmarks.cases import Row, pdlpy_command
from benchmarks.measure import program

HOST = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
]
_DEVICE, _BUDGET, _TURNS = "local-sync", 120, 9
_NETWORKS = {
    "MLP": networks.mlp(),
    "convolutional net": networks.convolutions(),
    "transformer block": networks.transformer_block(),
}


def _run(*command):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout


def _milliseconds(binary, inputs):
    flags = f"--device={_DEVICE}", "--function=main", "--benchmark_format=json"
    timer = program("iree-benchmark-module"), "--benchmark_min_time=0.2s"
    return json.loads(_run(*timer, f"--module={binary}", *flags, *inputs))["benchmarks"][0][
        "real_time"
    ]


def tuning(bench):
    tools = "--iree", program("iree-compile").parent
    for name, text in _NETWORKS.items():
        model, rules = bench.file("network.mlir", text), bench.folder / "tuned.pdl"
        tuned, default, tiled = (bench.folder / f"{n}.vmfb" for n in range(3))
        options = "-o", rules, "--budget", _BUDGET, "--device", _DEVICE, *tools
        _run(*pdlpy_command("tune", "cpu_tiles", model, *options, "--", *HOST))
        _run(*pdlpy_command("compile", rules, model, "-o", tuned, *tools, "--", *HOST))
        _run(program("iree-compile"), model, *HOST, "-o", default)
        _run(program("iree-compile"), model, *HOST, "--iree-opt-data-tiling", "-o", tiled)
        inputs = [f"--input={type_}=0.01" for type_ in re.findall(r"%arg\d+: tensor<(\w+)>", text)]
        turns = [
            [_milliseconds(one, inputs) for one in (tuned, default, tiled)] for _ in range(_TURNS)
        ]
        ours, *others = map(median, zip(*turns))
        for beside, time in zip(("IREE's default", "data tiling"), others):
            yield Row(f"tuned {name} / {beside}", ours, time, "ms", 1)


CASES = {"tuning": tuning}
