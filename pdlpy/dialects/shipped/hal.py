"""IREE's executables and their interfaces."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import EXECUTABLE, VISIBILITY, YIELDED
from pdlpy.dialects.summaries import RunRule, Runs, SizeRule, Sizes

OPS = Dialect()

OPS.define(
    "executable",
    "->",
    EXECUTABLE,
    regions=1,
    isolated=True,
    ends_with="hal.executable_end",
    runs=RunRule(Runs.EXECUTABLE),
)
OPS.define(
    "executable.variant",
    "->",
    f"{VISIBILITY} $sym_name:symbol target ( $target:#hal.executable.target )"
    " [[ objects ( $objects ) ]] [[ sources ( $sources ) ]] attr-dict(attributes) region",
    regions=1,
    isolated=True,
    ends_with="hal.executable.variant_end",
    runs=RunRule(Runs.VARIANT),
)
OPS.define("executable.export", isolated=True, runs=RunRule(Runs.EXPORT))
OPS.define(
    "executable.source executable.condition executable.constant.block dispatch.extern",
    isolated=True,
)
OPS.define("executable.calculate_workgroups", runs=RunRule(Runs.MENTION))
OPS.define("return", YIELDED, "[[ %operands* : types(operands) ]] attr-dict", terminator=True)
OPS.define("executable_end executable.variant_end executable.source_end", terminator=True)

OPS.define("interface.workgroup.id", sizes=SizeRule(Sizes.ID))
OPS.define("interface.workgroup.count interface.workgroup.size", sizes=SizeRule(Sizes.COUNT))
OPS.define("interface.binding.subspan", sizes=SizeRule(Sizes.LAST_OPERANDS))
OPS.define("tensor.import", sizes=SizeRule(Sizes.SEGMENT_OR_LAST, 1))
