"""What `test` returns, as text, JSON and JUnit's XML."""

import json
from collections.abc import Mapping
from itertools import groupby
from textwrap import wrap
from xml.etree import ElementTree

from attrs import asdict

from pdlpy.records import frozen
from pdlpy.source import plural, printable, printable_lines


@frozen
class Check:
    """One `// expect:`, or one snapshot."""

    path: str
    line: int
    title: str
    failure: str | None

    @property
    def passed(self) -> bool:
        return self.failure is None


@frozen
class TestReport:
    __test__ = False  # not one of pytest's

    rules: str
    checks: tuple[Check, ...]
    unreached: tuple[str, ...]
    """The patterns that met no expectation, and fired in no file with a snapshot."""
    updated: tuple[str, ...]
    untested: tuple[str, ...]
    """The files with neither."""
    errors: Mapping[str, str]
    """The message for each file that could not be run."""

    @property
    def passed(self) -> bool:
        return not self.errors and all(check.passed for check in self.checks)

    def to_json(self) -> str:
        report = {
            "passed": self.passed,
            "checks": [asdict(check) | {"passed": check.passed} for check in self.checks],
            "unreached": self.unreached,
            "updated": self.updated,
            "untested": self.untested,
            "errors": [{"path": path, "message": text} for path, text in self.errors.items()],
        }
        return json.dumps(report, indent=2)

    def to_junit(self) -> str:
        suites = ElementTree.Element("testsuites", name=printable(self.rules))
        for path, checks in groupby(self.checks, lambda check: check.path):
            suite = ElementTree.SubElement(suites, "testsuite", name=printable(path))
            for check in checks:
                _add_case(suite, check, "failure")
        for path, message in self.errors.items():
            suite = ElementTree.SubElement(suites, "testsuite", name=printable(path))
            _add_case(suite, Check(path, 1, "loads", message), "error")
        for element in suites, *suites:
            for tag, count in ("testcase", "tests"), ("failure", "failures"), ("error", "errors"):
                element.set(count, str(sum(1 for _ in element.iter(tag))))
        ElementTree.indent(suites)
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(suites, "unicode")}'

    def __str__(self) -> str:
        failed = [check for check in self.checks if not check.passed]
        lines = [f"{check.path}:{check.line}: error: {check.failure}\n" for check in failed]
        lines += [f"Wrote {path}." for path in self.updated]
        if self.unreached and not self.errors:
            names = f"{plural(len(self.unreached), 'pattern')}: {', '.join(self.unreached)}."
            lines += wrap(f"No test reaches {names}", 100, subsequent_indent="  ")
        files = plural(len({check.path for check in self.checks}), "file")
        tally = f"{len(self.checks) - len(failed):,} passed, {len(failed):,} failed"
        tally += f"; {plural(len(self.errors), 'file')} could not be run" * bool(self.errors)
        lines.append(f"Ran {plural(len(self.checks), 'test')} in {files}: {tally}.")
        return printable_lines("\n".join(lines))


def _add_case(suite: ElementTree.Element, check: Check, tag: str) -> None:
    path, name = printable(check.path), printable(f"line {check.line}: {check.title}")
    place = {"file": path, "line": str(check.line)}
    case = ElementTree.SubElement(suite, "testcase", place, classname=path, name=name)
    if check.failure:
        text = printable_lines(check.failure)
        ElementTree.SubElement(case, tag, message=text.partition("\n")[0]).text = text
