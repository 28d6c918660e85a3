"""The command line's grammar."""

from argparse import (
    ArgumentParser,
    ArgumentTypeError,
    HelpFormatter,
    Namespace,
    RawDescriptionHelpFormatter,
)
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from pdlpy import __version__, limits
from pdlpy.frontend.libraries import library_names

_RUNNING_OTHERS = "bisect", "compile", "tune", "coverage", "explain", "suggest"
_IR_HELP = "a file of MLIR text or, with --opt, bytecode; or - for standard input"


def _definition(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise ArgumentTypeError(f"expected key=value, found {text!r}")
    return key, value


def _positive(text: str) -> int:
    if not (text.isdecimal() and len(text) < 19 and int(text) > 0):
        raise ArgumentTypeError(f"expected a whole number above zero, found {text!r}")
    return int(text)


def _count(text: str) -> int:
    return 0 if text == "0" else _positive(text)


def _percent(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (number := float(text.removesuffix("%"))) <= 100:
            return number
    raise ArgumentTypeError(f"expected a number from 0 to 100, found {text!r}")


def _with_rules(sub: ArgumentParser, first: str = "PATTERNS", several: bool = False) -> None:
    patterns_help = f"a rule file, or a shipped library: {', '.join(library_names())}"
    sub.add_argument("patterns", metavar=first, nargs="+" if several else None, help=patterns_help)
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
        "--warnings-as-errors", action="store_true", help="exit with 1, not 0, after any warning"
    )
    _with_dialects(sub)


def _with_dialects(sub: ArgumentParser) -> None:
    sub.add_argument(
        "--dialect",
        dest="dialects",
        action="append",
        default=[],
        metavar="FILE",
        help="op definitions, from `pdlpy dialect` or written by hand; may be repeated",
    )


def _with_output(sub: ArgumentParser) -> None:
    sub.add_argument(
        "-o", dest="output", metavar="OUT", help="replace this file instead of printing"
    )


def _with_format(sub: ArgumentParser, *more: str) -> None:
    sub.add_argument("--format", choices=("text", "json", *more), default="text")


def _with_patterns(sub: ArgumentParser, first: str = "PATTERNS", several: bool = False) -> None:
    _with_rules(sub, first, several)
    _with_output(sub)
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


def _with_jobs(sub: ArgumentParser) -> None:
    sub.add_argument(
        "-j", "--jobs", type=_positive, metavar="N", help="processes (default: one for each core)"
    )


def _with_verdict(sub: ArgumentParser, *formats: str) -> None:
    _with_format(sub, *formats)
    sub.add_argument(
        "--allow-unknown",
        action="store_true",
        help="exit with 0, not 3, if some of it is undecided",
    )


def _with_run(sub: ArgumentParser) -> None:
    _with_patterns(sub)
    sub.add_argument("ir", metavar="IR", help=_IR_HELP)
    sub.add_argument(
        "--max-rewrites",
        type=_positive,
        metavar="N",
        help="give up after this many (default: 10,000 and ten for each op)",
    )


def _apply(sub: ArgumentParser) -> None:
    _with_run(sub)
    sub.add_argument("--pattern", metavar="NAME", help="apply only this pattern")
    sub.add_argument("--trace", action="store_true", help="show each rewrite as a small diff")
    sub.add_argument(
        "--stop-after", type=_count, metavar="N", help="write the IR as it is after N rewrites"
    )
    sub.add_argument(
        "--strip-comments", action="store_true", help="leave comments out, as FileCheck needs"
    )
    _with_jobs(sub)


def _explain(sub: ArgumentParser) -> None:
    _with_patterns(sub)
    sub.add_argument("ir", metavar="IR", help=_IR_HELP)
    sub.add_argument("--pattern", metavar="NAME", help="explain only this pattern")
    sub.add_argument("--line", type=_positive, metavar="N", help="explain only the op there")
    _with_format(sub)
    _with_iree(sub)


def _check(sub: ArgumentParser) -> None:
    _with_patterns(sub, several=True)
    _with_verdict(sub, "sarif")
    sub.add_argument(
        "--timeout", type=_positive, default=10, metavar="SECONDS", help="for each proof"
    )


def _verify(sub: ArgumentParser) -> None:
    _with_patterns(sub, several=True)
    sub.add_argument("--pattern", metavar="NAME", help="verify only this pattern")
    _with_verdict(sub, "sarif")
    sub.add_argument(
        "--timeout",
        type=float,
        default=limits.VERIFY_SECONDS,
        metavar="SECONDS",
        help="for each pattern (default: %(default)s)",
    )
    _with_jobs(sub)


def _diff(sub: ArgumentParser) -> None:
    _with_patterns(sub, "OLD")
    sub.add_argument("new", metavar="NEW", help="the same, in any format")
    sub.add_argument("ir", metavar="IR", nargs="*", help=f"{_IR_HELP}, or a folder")
    _with_verdict(sub)
    sub.add_argument(
        "--timeout", type=_positive, default=10, metavar="SECONDS", help="for each proof"
    )


def _coverage(sub: ArgumentParser) -> None:
    _with_patterns(sub)
    sub.add_argument("ir", metavar="IR", nargs="+", help=f"{_IR_HELP}, or a folder")
    _with_format(sub, "html")
    sub.add_argument(
        "--fail-under",
        type=_percent,
        metavar="PERCENT",
        help="fail if a model has a smaller share of its FLOPs covered",
    )
    sub.add_argument(
        "--baseline", metavar="OLD.json", help="fail if a pattern lost matches since this report"
    )
    _with_iree(sub)
    _with_jobs(sub)


def _convert(sub: ArgumentParser) -> None:
    _with_patterns(sub)
    sub.add_argument("--to", choices=("pdlpy", "tuning-spec", "pdl"), default="pdlpy")


def _suggest(sub: ArgumentParser) -> None:
    _with_patterns(sub)
    sub.add_argument("ir", metavar="IR", help=_IR_HELP)
    sub.add_argument("--line", type=_positive, metavar="N", help="draft one for the op there")
    _with_iree(sub)


def _with_iree(sub: ArgumentParser) -> None:
    sub.epilog = "The flags after `--` go to iree-compile, as: -- --iree-hal-target-device=hip ..."
    sub.add_argument("--iree", metavar="FOLDER", help="where IREE's programs are (default: PATH)")
    sub.add_argument(
        "--timeout",
        type=float,
        default=limits.IREE_SECONDS,
        metavar="SECONDS",
        help="for each run of one of them (default: %(default)s)",
    )


def _with_model(sub: ArgumentParser) -> None:
    _with_rules(sub)
    sub.add_argument("ir", metavar="MODEL", help="a file that iree-compile takes, or -")
    _with_format(sub)
    _with_iree(sub)


def _compile(sub: ArgumentParser) -> None:
    _with_model(sub)
    sub.add_argument("-o", dest="output", metavar="OUT.vmfb", help="write the binary here")
    sub.add_argument(
        "--spec",
        metavar="SPEC.mlir",
        help="also write a tuning spec, and give the plain iree-compile that uses it",
    )


def _tune(sub: ArgumentParser) -> None:
    _with_model(sub)
    sub.add_argument(
        "-o", dest="output", metavar="TUNED.pdl", required=True, help="write the winners here"
    )
    sub.add_argument(
        "--budget",
        type=float,
        default=limits.TUNING_SECONDS,
        metavar="SECONDS",
        help="how long to take (default: %(default)s)",
    )
    sub.add_argument("--device", help="where to run, such as local-sync (default: the target's)")
    sub.add_argument("--function", metavar="NAME", help="the one to time (default: all)")
    sub.add_argument(
        "--input",
        dest="inputs",
        action="append",
        default=[],
        metavar="VALUE",
        help="one for each argument, as IREE spells it: 8x4xf32=@x.bin (default: random)",
    )
    sub.add_argument(
        "--run-flag",
        dest="run_flags",
        action="append",
        default=[],
        metavar="FLAG",
        help="for IREE's runtime, as --run-flag=--parameters=model=weights.irpa",
    )
    _with_jobs(sub)


def _dialect(sub: ArgumentParser) -> None:
    sub.add_argument("definitions", metavar="OPS.td", help="the ops, as ODS defines them")
    sub.add_argument(
        "-I", dest="folders", action="append", default=[], metavar="DIR", help="where includes are"
    )
    _with_output(sub)
    sub.add_argument("--tblgen", metavar="PROGRAM", help="run this instead of llvm-tblgen")


def _test(sub: ArgumentParser) -> None:
    _with_rules(sub)
    _with_output(sub)
    sub.add_argument("tests", metavar="PATH", nargs="*", help="an MLIR file, or a folder of them")
    _with_format(sub, "junit")
    sub.add_argument("--update", action="store_true", help="write each file's snapshot")
    sub.add_argument("--generate", metavar="FOLDER", help="write tests there, from the prover")
    _with_jobs(sub)


def _bisect(sub: ArgumentParser) -> None:
    sub.epilog = "COMMAND follows `--`, with {} for the IR's path, as: -- mlir-opt {}"
    _with_run(sub)
    _with_format(sub)
    sub.add_argument(
        "--timeout",
        type=float,
        default=limits.IREE_SECONDS,
        metavar="SECONDS",
        help="after which a run of COMMAND has failed (default: %(default)s)",
    )


def _fmt(sub: ArgumentParser) -> None:
    sub.add_argument("files", metavar="FILE", nargs="+", help="a pattern file, a folder, or -")
    sub.add_argument("--check", action="store_true", help="change none, and fail if one would be")
    _with_format(sub)


def _lsp(sub: ArgumentParser) -> None:
    _with_dialects(sub)
    sub.add_argument("--stdio", action="store_true", help="the only way; some editors pass this")


# What people come to do. Each command has its purpose, and what adds its arguments.
_GROUPS = {
    "run rules": {
        "apply": ("apply the patterns and print the IR", _apply),
        "explain": ("say why each pattern did or did not fire", _explain),
    },
    "choose kernels for IREE": {
        "coverage": ("count what the patterns cover in models", _coverage),
        "suggest": ("draft patterns for the costliest ops that are not covered", _suggest),
        "tune": ("find the fastest values of the parameters by measuring", _tune),
        "compile": ("compile a model with IREE, and confirm each choice of the rules", _compile),
    },
    "write and prove rewrites": {
        "test": ("run the rules' tests, or write them", _test),
        "bisect": ("find the rewrite after which a command fails", _bisect),
        "check": ("prove which patterns are dead, shadowed or tied", _check),
        "verify": ("prove that each rewrite keeps the program's meaning", _verify),
        "diff": ("compare what two sets of rules do, by proof or on models", _diff),
        "fmt": ("format pattern files", _fmt),
        "lsp": ("serve an editor, by the Language Server Protocol", _lsp),
    },
    "embed pdlpy in a compiler": {
        "dialect": ("write a dialect file for the ops of a TableGen file", _dialect),
        "convert": ("print rules in pdlpy's language, as a tuning spec, or as PDL", _convert),
    },
}
_COMMANDS = {name: command for group in _GROUPS.values() for name, command in group.items()}
_ABOUT = "\n".join(
    [
        "Match and rewrite MLIR text with declarative patterns.",
        *(
            line
            for title, group in _GROUPS.items()
            for line in (f"\n{title}:", *(f"  {name:<10}{own[0]}" for name, own in group.items()))
        ),
    ]
)
_PATH_LISTS = {"test": "tests", "check": "patterns", "verify": "patterns", "fmt": "files"}
# For the commands that do not take these flags.
_DEFAULTS = {
    "output": None,
    "opt": None,
    "opt_timeout": limits.TOOL_SECONDS,
    "warnings_as_errors": False,
}


def parse(arguments: Sequence[str]) -> Namespace:
    """`flags` has what follows `--`, for a command that runs another. It is None with no `--`."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    # Before a file's name, `--` has its usual meaning.
    are_flags = all(word.startswith("--") for word in arguments[end + 1 : end + 2])
    runs_other = end < len(arguments) and arguments[0] in _RUNNING_OTHERS
    runs_other = runs_other and (are_flags or arguments[0] in ("compile", "tune", "bisect"))
    end = end if runs_other else len(arguments)
    flags = list(arguments[end + 1 :]) if runs_other else None
    parser = make_parser(arguments)
    options, rest = parser.parse_known_args(arguments[:end], Namespace(flags=flags, **_DEFAULTS))
    # argparse takes a list of paths only up to the next flag.
    paths = getattr(options, _PATH_LISTS.get(options.command, ""), None)
    if unknown := [word for word in rest if paths is None or word.startswith("-")]:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    if paths is not None:
        paths += rest
    return options


def make_parser(arguments: Sequence[str] = ()) -> ArgumentParser:
    """If the arguments start with a command, the others are left out, which saves time."""
    # argparse tries out each new argument on a formatter. Asking for the terminal's width is slow.
    unsized = partial(HelpFormatter, width=80)
    parser = ArgumentParser(
        prog="pdlpy",
        formatter_class=unsized,
        description=_ABOUT,
        epilog="Exit status: 0 done; 1 a check or gate failed, or rewriting did not settle;"
        "\n2 bad usage or bad input; 3 undecided.",
    )
    parser.add_argument("--version", action="version", version=f"pdlpy {__version__}")
    commands = parser.add_subparsers(
        dest="command", required=True, metavar="COMMAND", prog="pdlpy", help="one of those above"
    )
    named = [name for name in arguments[:1] if name in _COMMANDS]
    for name in named or _COMMANDS:
        purpose, add_arguments = _COMMANDS[name]
        sub = commands.add_parser(
            name, description=purpose, allow_abbrev=False, formatter_class=unsized
        )
        add_arguments(sub)
        sub.formatter_class = HelpFormatter
    parser.formatter_class = RawDescriptionHelpFormatter
    return parser
