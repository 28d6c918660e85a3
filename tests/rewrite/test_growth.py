"""Ten times the ops take at most twelve times the steps."""

import sys

import pytest

import pdlpy
from benchmarks.rewriting import JOBS
from pdlpy.ir.literals import parse


def steps(job, size):
    """The lines of Python that it takes to rewrite and print."""
    patterns, module = pdlpy.parse_patterns(job.patterns), pdlpy.parse_ir(job.module(size))
    # Or a small module would find all its attributes parsed, by the run on a large one.
    parse._cached_attribute.cache_clear()
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        result = pdlpy.apply(patterns, module)
        str(module)
    finally:
        sys.settrace(before)
    assert (len(result.applied), result.refused) == (job.rewrites * size, ())
    return count


@pytest.mark.slow
@pytest.mark.parametrize("name", JOBS)
def test_work_grows_as_the_input_does(name):
    steps(JOBS[name], 20)  # loads the dialects
    assert steps(JOBS[name], 600) <= 12 * steps(JOBS[name], 60)
