"""Loads the rule formats that are MLIR text, and refuses by name what it cannot honour."""

from pdlpy.dialects.registry import shipped
from pdlpy.frontend.importers.pdl import read as pdl_dialect
from pdlpy.frontend.importers.rule_ops import RuleEntry, UnsupportedError
from pdlpy.frontend.importers.tuning_spec import read as tuning_spec
from pdlpy.frontend.lint import warnings_about
from pdlpy.frontend.mlir_rule_set import MlirRules
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.module import read_module
from pdlpy.rules.natives import Natives
from pdlpy.rules.rule import ranked
from pdlpy.source import PdlError, Source


def read_rules(source: Source, natives: Natives, skip: bool) -> MlirRules:
    ops = list(read_module(source, shipped).walk())
    in_pdl = list(pdl_dialect.entries(ops, natives))
    entries: list[RuleEntry] = [*in_pdl, *tuning_spec.entries(ops)]
    if not entries:
        raise source.error(
            ops[0].offset if ops else 0,
            "this is MLIR with no pdl.pattern and no tuning spec in it. Are the arguments swapped?"
            " The patterns come first, then the IR",
        )
    rules, skipped, uses = [], [], dict[str, int]()
    for name, op, translate in entries:
        unique = name
        while unique in uses:
            uses[name] += 1
            unique = f"{name}_{uses[name]}"
        uses[unique] = 1
        try:
            rules.append(translate(unique))
        except (UnsupportedError, MalformedError) as error:
            place = (error.op if isinstance(error, UnsupportedError) else op).location
            if not skip:
                cure = "--skip-unsupported leaves it out and goes on"
                raise PdlError(f"cannot honour {name}: {error}; {cure}", place) from None
            skipped.append(f"{place}: warning: skipped {name}: {error}")
    return MlirRules(
        source.name,
        ranked(rules),
        skipped=tuple(skipped),
        warnings=warnings_about(rules, natives.catalog),
        catalog=natives.catalog,
        natives=natives,
        is_spec=not in_pdl,
    )
