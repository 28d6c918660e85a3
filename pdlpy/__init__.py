"""A declarative pattern-matching rewrite engine for MLIR text.

The names in `__all__` are the whole public API. docs/embedding.md walks through it.
"""

TYPE_CHECKING = False  # as typing's, without the time that it takes to import
if TYPE_CHECKING:
    from pdlpy.api import (
        apply,
        apply_to_text,
        bisect,
        check,
        compile,
        convert,
        coverage,
        dialect,
        diff,
        dispatches,
        explain,
        find_matches,
        fmt,
        generate_tests,
        load_ir,
        load_patterns,
        lsp,
        parse_attribute,
        parse_ir,
        parse_patterns,
        parse_type,
        strip_comments,
        suggest,
        test,
        tune,
        verify,
    )
    from pdlpy.dialects.builder import FunctionBuilder
    from pdlpy.dialects.forms import OpForm
    from pdlpy.ir.attributes import Attribute
    from pdlpy.ir.module import Module
    from pdlpy.ir.nodes import Block, Op, Region, Value
    from pdlpy.ir.types import Type
    from pdlpy.rewrite.result import Result
    from pdlpy.rewrite.rewriter import Rewriter
    from pdlpy.rules.rule import PatternSet
    from pdlpy.source import Location, PdlError
else:

    def __getattr__(name):
        """Import on first use, so that the command is running before anything slow happens."""
        if name not in __all__:
            raise AttributeError(f"module 'pdlpy' has no attribute {name!r}")
        from pdlpy import api

        return getattr(api, name)

    def __dir__():
        return [*__all__, "__version__"]


__version__ = "0.2.0"
__all__ = [
    "Attribute",
    "Block",
    "FunctionBuilder",
    "Location",
    "Module",
    "Op",
    "OpForm",
    "PatternSet",
    "PdlError",
    "Region",
    "Result",
    "Rewriter",
    "Type",
    "Value",
    "apply",
    "apply_to_text",
    "bisect",
    "check",
    "compile",
    "convert",
    "coverage",
    "dialect",
    "diff",
    "dispatches",
    "explain",
    "find_matches",
    "fmt",
    "generate_tests",
    "load_ir",
    "load_patterns",
    "lsp",
    "parse_attribute",
    "parse_ir",
    "parse_patterns",
    "parse_type",
    "strip_comments",
    "suggest",
    "test",
    "tune",
    "verify",
]
