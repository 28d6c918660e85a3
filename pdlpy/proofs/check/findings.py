"""What `check` found, as data, text and JSON."""

import json
from collections.abc import Mapping

from pdlpy.records import frozen
from pdlpy.source import Location, plural, printable


@frozen
class Finding:
    """One thing that `check` has to say of a pattern."""

    kind: str
    """ "shadowed", "tie", "never_matches", "not_shadowed" (a false `shadowed_by`), "unmet" (a
    `require` that the conditions do not prove), "cycle" (rewriting does not settle) or
    "unknown"."""
    pattern: str
    by: tuple[str, ...]
    expected: bool
    witness: str | None
    message: str
    location: Location
    params: Mapping[str, str]
    """The parameters' values under which the witness shows it."""
    phase: str | None = None
    """The pattern's. The witness is IR as that phase gets it."""
    leaves_a_claim_open: bool = False
    """Whether it is a `shadowed_by` or a `require` that could not be decided."""

    @property
    def fails(self) -> bool:
        return not self.expected and self.kind not in ("cycle", "unknown")

    @property
    def level(self) -> str:
        return "error" if self.fails else "note" if self.expected else "warning"

    def __str__(self) -> str:
        return self.text()

    def text(self, shows_witness: bool = True) -> str:
        lines = [f"{self.location}: {self.level}: {self.message}"]
        if self.witness and shows_witness:
            flags = "".join(f" -D {key}={value}" for key, value in self.params.items())
            phase = f", as the input of phase {self.phase}" if self.phase else ""
            lines.append(f"  confirmed on this module{phase}{f', with{flags}' if flags else ''}:")
            lines += [f"    {line}" for line in self.witness.rstrip("\n").split("\n")]
        return "\n".join(map(printable, lines))


@frozen
class CheckReport:
    """What `check` returns."""

    findings: tuple[Finding, ...]
    patterns: int
    combinations: int
    skipped: tuple[str, ...] = ()
    file: str | None = None  # that was checked; a finding can be in one that it includes

    @property
    def has_failed(self) -> bool:
        """With every pattern skipped, nothing was checked, and so nothing has passed."""
        is_empty = bool(self.skipped) and not self.patterns
        return is_empty or any(finding.fails for finding in self.findings)

    @property
    def passed(self) -> bool:
        return not (
            self.has_failed or any(finding.leaves_a_claim_open for finding in self.findings)
        )

    @property
    def has_warnings(self) -> bool:
        return any(finding.level == "warning" for finding in self.findings)

    def to_json(self) -> str:
        findings = [
            {
                "kind": finding.kind,
                "pattern": finding.pattern,
                "by": list(finding.by),
                "expected": finding.expected,
                "witness": finding.witness,
                "message": finding.message,
                "location": str(finding.location),
                "params": dict(finding.params),
            }
            | ({"phase": finding.phase} if finding.phase else {})
            for finding in self.findings
        ]
        return json.dumps({"findings": findings, "skipped": list(self.skipped)}, indent=2)

    def __str__(self) -> str:
        errors = sum(finding.fails for finding in self.findings)
        expected = sum(finding.expected for finding in self.findings)
        tally = [plural(errors, "error")]
        tally += [f"{plural(expected, 'declared shadow')} proved"] * bool(expected)
        if cycles := sum(finding.kind == "cycle" for finding in self.findings):
            tally.append(plural(cycles, "cycle"))
        if unknown := len(self.findings) - errors - expected - cycles:
            tally.append(f"{unknown} unknown")
        if self.skipped:
            tally.append(f"{len(self.skipped):,} skipped")
        under = f" under {self.combinations} combinations of parameters" * (self.combinations > 1)
        summary = f"Checked {plural(self.patterns, 'pattern')}{under}: {', '.join(tally)}."
        if self.skipped and not self.patterns:
            summary += " Nothing was checked, so this fails."
        # What an included file has declared and got proved is no news to the one who includes it.
        texts = (
            finding.text(not finding.expected or self.file in (None, finding.location.file))
            for finding in self.findings
        )
        return "\n\n".join([*texts, summary])
