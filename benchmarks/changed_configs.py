"""How well `iree_gpu` foresees IREE: good configs get one or two changes, and both judge each.

python -m benchmarks.changed_configs [COUNT] [SEED]
"""

import sys
from collections import Counter
from functools import partial
from random import Random

import pdlpy
from benchmarks.measure import program
from pdlpy import workers
from tests.against_iree.gpu_configs import distributed, fused, matmul, pattern

_FLAGS = ["--iree-hal-target-device=hip", "--iree-rocm-target=gfx942"]
_SHAPES = (512, 512, 512), (2048, 1280, 1280), (256, 640, 2048), (128, 1024, 320)
_OPTIONS = "", "prefetch_num_stages = 2", "no_reduce_shared_memory_bank_conflicts = true"
_FUSED = {"workgroup": [64, 128, 0], "subgroup": [2, 4, 0], "reduction": [0, 0, 4]}
_DISTRIBUTED = {"workgroup": [64, 128, 0], "reduction": [0, 0, 64], "subgroup_basis": [2, 2, 1]}


def changed(random):
    """As a person would: a tile or the threads are scaled, or the intrinsic is another."""
    make, start = random.choice([(fused, _FUSED), (fused, _FUSED), (distributed, _DISTRIBUTED)])
    entries = {key: list(tiles) for key, tiles in start.items()}
    others = {"threads": 256, "options": random.choice(_OPTIONS)}
    for key in random.choices([*entries, *entries, "threads", "intrinsic"], k=random.randint(1, 3)):
        factor = random.choice([0.25, 0.5, 1.5, 2, 2, 4])
        if key == "intrinsic":
            others[key] = "MFMA_F32_32x32x8_F16"
        elif key == "threads":
            others[key] = int(others[key] * factor)
        else:
            at = random.choice([at for at, tile in enumerate(start[key]) if tile > 1])
            entries[key][at] = max(1, int(entries[key][at] * factor))
    if basis := entries.get("subgroup_basis"):
        entries["subgroup_basis"] = [basis, [0, 1, 2]]
    return matmul(*random.choice(_SHAPES)), make(**others, **entries)


def by_iree(problem, config):
    """IREE's reason, or None if it compiles."""
    rules = pdlpy.parse_patterns(pattern(problem.match, config, verb=""))
    tools = program("iree-compile").parent
    try:
        report = pdlpy.compile(
            rules, pdlpy.parse_ir(problem.module), _FLAGS, iree=tools, timeout=20
        )
    except pdlpy.PdlError as error:
        return error.message
    return None if report.passed else report.dispatches[0].details[-1]


def by_the_library(problem, config):
    rules = pdlpy.parse_patterns(pattern(problem.match, config))
    refused = pdlpy.apply(rules, pdlpy.parse_ir(problem.module)).refused
    return refused[0].reason if refused else None


def main(count=200, seed=0):
    random = Random(seed)
    cases = [changed(random) for _ in range(count)]
    tally = Counter()
    for at, theirs in workers.perform([partial(by_iree, *one) for one in cases], workers.cores()):
        ours = by_the_library(*cases[at])
        tally[bool(theirs), bool(ours)] += 1
        if bool(theirs) != bool(ours):
            print(cases[at][0].match, cases[at][1], f"IREE: {theirs}", f"pdlpy: {ours}\n", sep="\n")
    for is_rejected, word in (True, "rejects"), (False, "compiles"):
        total = tally[is_rejected, True] + tally[is_rejected, False]
        print(f"IREE {word} {total}, of which iree_gpu rejects {tally[is_rejected, True]}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
