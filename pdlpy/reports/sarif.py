"""The findings of `check` and the verdicts of `verify`, in SARIF 2.1.0, for code review tools."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from pdlpy import files
from pdlpy.frontend.libraries import path_of
from pdlpy.proofs.check.findings import CheckReport
from pdlpy.proofs.verify.report import VerifyReport
from pdlpy.source import Location, PdlError, Remark


class Result(NamedTuple):
    rule: str
    level: str
    text: str
    location: Location | None


def results_of(report: CheckReport | VerifyReport | PdlError | Remark) -> Iterator[Result]:
    match report:
        case CheckReport():
            for found in report.findings:
                text = "\n".join([found.message, *found.text().split("\n")[1:]])
                yield Result(found.kind, found.level, text, found.location)
        case VerifyReport():
            for one in report.patterns:
                yield Result(one.verdict, one.level, one.message, one.location)
        case PdlError():
            yield Result("load", "error", report.message, report.location)
        case Remark():
            yield Result("load", "warning", report.message, report.location)


def to_sarif(results: Sequence[Result], version: str) -> str:
    rules = [{"id": rule} for rule in dict.fromkeys(result.rule for result in results)]
    run = {
        "tool": {"driver": {"name": "pdlpy", "version": version, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": list(map(_as_data, dict.fromkeys(results))),
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=2)


def _as_data(result: Result) -> dict[str, Any]:
    return {
        "ruleId": result.rule,
        "kind": "pass" if result.level == "none" else "fail",
        "level": result.level,
        "message": {"text": result.text},
        "locations": list(_places(filter(None, [result.location]))),
    }


def _places(locations: Iterable[Location]) -> Iterator[dict[str, Any]]:
    """A file below the working folder has a relative URI, as a review tool needs it."""
    for location in locations:
        path, here = Path(os.path.abspath(path_of(location.source))), Path.cwd()
        is_below = path.is_relative_to(here)
        uri = quote(files.encode(path.relative_to(here).as_posix())) if is_below else path.as_uri()
        region = {"startLine": max(location.line, 1), "startColumn": max(location.column, 1)}
        yield {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
