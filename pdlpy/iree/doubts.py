"""The parts of a choice that IREE may carry along and never read.

IREE says nothing of an attribute or a key that it does not know. So each part that is in doubt is
taken out once, to see whether the machine code changes.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from attrs import evolve

from pdlpy.iree.executables import Executable
from pdlpy.reports.configs import COMPILATION, DECIDING, KERNEL, KERNEL_FILE, Settings, has_kernel

_KEY = re.compile(r"(\w+)\s*=")
# Those of IREE's configs. Any other is in doubt only if it looks like a slip for one of these.
_USUAL_KEYS = [
    *("distribution", "cache_parallel", "cache_reduction", "vector_common_parallel"),
    *("vector_reduction", "vector_inner_parallel", "workgroup", "reduction", "partial_reduction"),
    *("subgroup", "thread", "mma_kind", "promote_operands", "promotion_types", "padding"),
    *("padding_conv", "subgroup_basis", "lane_basis", "thread_basis", "workgroup_size"),
    *("subgroup_size", "gpu_pipeline_options"),
]


def is_surely_read(settings: Settings, own: Executable) -> bool:
    """A whole config is, and a veto, and what IREE would set by itself."""
    if COMPILATION in settings or (KERNEL in settings and not has_kernel(settings)):
        return True
    deciding = [(key, value) for key, value in settings.items() if key in DECIDING]
    ops = own.op.walk() if deciding else ()
    return any(all(op.attribute(key) == value for key, value in deciding) for op in ops)


def doubtful_keys(settings: Settings) -> Iterator[str]:
    if has_kernel(settings) and KERNEL_FILE not in settings:
        yield KERNEL  # with a file, IREE fails if it does not find the kernel
    for key, value in settings.items():
        if key not in DECIDING and get_close_matches(key, DECIDING, cutoff=0.85):
            yield key
        for inner in _KEY.findall(value.text) if key in DECIDING else ():
            if inner not in _USUAL_KEYS and get_close_matches(inner, _USUAL_KEYS, cutoff=0.85):
                yield inner


def without(key: str, configured: Executable) -> Executable:
    """Under another name, which is simpler than to cut out its value."""
    text = re.sub(rf"(?<![\w.#]){re.escape(key)}(?= =|[,}}])", "pdlpy_unread", configured.text)
    return evolve(configured, text=text)
