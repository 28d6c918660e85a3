"""The command line's grammar."""

import argparse

from pdlpy import __version__, limits
from pdlpy.language.libraries import library_names


def _definition(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise argparse.ArgumentTypeError(f"expected key=value, found {text!r}")
    return key, value


def _positive(text: str) -> int:
    if not (text.isdecimal() and len(text) < 19 and int(text) > 0):
        raise argparse.ArgumentTypeError(f"expected a whole number above zero, found {text!r}")
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pdlpy",
        description="Match and rewrite MLIR text with declarative patterns.",
        epilog="Exit status: 0 done; 1 a check or gate failed, or rewriting did not settle;"
        " 2 bad usage or bad input.",
    )
    parser.add_argument("--version", action="version", version=f"pdlpy {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    patterns_help = f"a rule file, or a shipped library: {', '.join(library_names())}"

    def command(name: str, purpose: str, first: str = "PATTERNS") -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        sub.add_argument("patterns", metavar=first, help=patterns_help)
        sub.add_argument(
            "-D",
            dest="params",
            action="append",
            default=[],
            type=_definition,
            metavar="key=value",
            help="set a parameter of the pattern file",
        )
        sub.add_argument(
            "--skip-unsupported",
            action="store_true",
            help="list the rules that pdlpy cannot honour, or cannot convert, and go on",
        )
        sub.add_argument(
            "-o", dest="output", metavar="OUT", help="replace this file instead of printing"
        )
        sub.add_argument(
            "--dialect",
            dest="dialects",
            action="append",
            default=[],
            metavar="FILE",
            help="op definitions, from `pdlpy dialect` or written by hand; may be repeated",
        )
        sub.add_argument(
            "--opt",
            metavar="TOOL",
            help="read, verify and print MLIR through this *-opt program, with any flags",
        )
        sub.add_argument(
            "--opt-timeout",
            type=float,
            default=limits.TOOL_SECONDS,
            metavar="SECONDS",
            help="for each run of that program (default: %(default)s)",
        )
        return sub

    ir_help = "a file of MLIR text or, with --opt, bytecode; or - for standard input"
    apply = command("apply", "apply the patterns and print the IR")
    apply.add_argument("ir", metavar="IR", help=ir_help)
    apply.add_argument(
        "--max-rewrites",
        type=_positive,
        metavar="N",
        help="give up after this many (default: 10,000 and ten for each op)",
    )

    explain = command("explain", "say why each pattern did or did not fire")
    explain.add_argument("ir", metavar="IR", help=ir_help)
    explain.add_argument("--pattern", metavar="NAME", help="explain only this pattern")
    explain.add_argument("--line", type=_positive, metavar="N", help="explain only the op there")

    check = command("check", "prove which patterns are dead, shadowed or tied")
    check.add_argument("--format", choices=("text", "json"), default="text")
    check.add_argument(
        "--timeout", type=_positive, default=10, metavar="SECONDS", help="for each proof"
    )

    verify = command("verify", "prove that each rewrite keeps the program's meaning")
    verify.add_argument("--pattern", metavar="NAME", help="verify only this pattern")
    verify.add_argument("--format", choices=("text", "json"), default="text")
    verify.add_argument(
        "--timeout",
        type=float,
        default=limits.VERIFY_SECONDS,
        metavar="SECONDS",
        help="for each pattern (default: %(default)s)",
    )

    diff = command("diff", "compare what two sets of rules do, by proof or on models", "OLD")
    diff.add_argument("new", metavar="NEW", help="the same, in any format")
    diff.add_argument("ir", metavar="IR", nargs="*", help=f"{ir_help}, or a folder")
    diff.add_argument("--format", choices=("text", "json"), default="text")
    diff.add_argument(
        "--timeout", type=_positive, default=10, metavar="SECONDS", help="for each proof"
    )

    coverage = command("coverage", "count what the patterns cover in models")
    coverage.add_argument("ir", metavar="IR", nargs="+", help=f"{ir_help}, or a folder")
    coverage.add_argument("--format", choices=("text", "json", "html"), default="text")
    coverage.add_argument(
        "--baseline", metavar="OLD.json", help="fail if a pattern lost matches since this report"
    )
    for parallel in verify, coverage:
        parallel.add_argument(
            "-j",
            "--jobs",
            type=_positive,
            metavar="N",
            help="processes (default: one for each core)",
        )

    convert = command("convert", "print rules in pdlpy's language, as a tuning spec, or as PDL")
    convert.add_argument("--to", choices=("pdlpy", "tuning-spec", "pdl"), default="pdlpy")

    suggest = command("suggest", "draft patterns for the costliest ops that are not covered")
    suggest.add_argument("ir", metavar="IR", help=ir_help)
    suggest.add_argument("--line", type=_positive, metavar="N", help="draft one for the op there")

    purpose = "write a dialect file for the ops of a TableGen file"
    dialect = commands.add_parser("dialect", help=purpose, description=purpose, allow_abbrev=False)
    dialect.add_argument("definitions", metavar="OPS.td", help="the ops, as ODS defines them")
    dialect.add_argument(
        "-I", dest="folders", action="append", default=[], metavar="DIR", help="where includes are"
    )
    dialect.add_argument(
        "-o", dest="output", metavar="OUT", help="replace this file instead of printing"
    )
    dialect.add_argument("--tblgen", metavar="PROGRAM", help="run this instead of llvm-tblgen")
    return parser
