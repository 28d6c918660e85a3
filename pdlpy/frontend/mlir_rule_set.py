"""The rules of a PDL file or a tuning spec. The cache can recall them without the importers."""

from attrs import field

from pdlpy.records import frozen
from pdlpy.rules.natives import Natives
from pdlpy.rules.rule import PatternSet


@frozen(eq=False, repr=False, slots=False)
class MlirRules(PatternSet):
    """Keeps the Python functions, because `convert` loads what it prints to check it."""

    natives: Natives = field(kw_only=True)
    is_spec: bool = field(kw_only=True)
