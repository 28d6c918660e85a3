"""Runs a spec with IREE's interpreter, and tells which attributes each function's op then has."""

import pdlpy
from tests.against_iree.iree_tools import annotations, parse
from tests.support import rewrite, run


def exported(patterns):
    if isinstance(patterns, str):
        patterns = pdlpy.parse_patterns(patterns)
    return pdlpy.convert(patterns, to="tuning-spec")


def by_spec(spec, payload, folder, keys):
    path = folder / "spec.mlir"
    path.write_text(spec)
    interpreter = f"iree-transform-dialect-interpreter{{library-file-name={path} entry-point=__kernel_config}}"
    done = run("iree-opt", f"--pass-pipeline=builtin.module({interpreter})", text=payload)
    return annotations(parse(done), keys)


def by_apply(patterns, payload, keys):
    return annotations(parse(rewrite(patterns, payload)[0]), keys)


def differing(first, second):
    return {name: (first[name], second[name]) for name in first if first[name] != second[name]}
