"""What `coverage` returns. Its renderers are imported only when one is needed."""

from fractions import Fraction
from math import floor

from pdlpy import files
from pdlpy.reports.coverage.baseline import Baseline, Loss, losses, read_baseline
from pdlpy.reports.coverage.data import Coverage, ModelCoverage


class Report(Coverage):
    """A survey's figures, with their page, their tables and their comparison with a baseline."""

    def lost_since(self, baseline: files.Path | Baseline) -> list[Loss]:
        """The matches that were in an earlier JSON report, and are not in this one."""
        old = baseline if isinstance(baseline, Baseline) else read_baseline(baseline)
        return losses(old, self.models)

    def under(self, percent: float) -> list[str]:
        """A message for each model with a smaller share of its FLOPs covered, or no known share."""
        return [problem for model in self.models if (problem := _shortfall(model, percent))]

    def to_html(self) -> str:
        from pdlpy.reports.coverage.page import render_page

        return render_page(self)

    def __str__(self) -> str:
        from pdlpy.reports.coverage.tables import render_tables

        return render_tables(self)


def _shortfall(model: ModelCoverage, percent: float) -> str | None:
    compute = model.compute
    if not compute.flops or (percent >= 100 and compute.covered_flops == compute.flops):
        has_gap = percent > 0 and compute.uncovered
        return f"{model.path} has uncovered ops whose FLOPs cannot be counted" if has_gap else None
    share = Fraction(100 * compute.covered_flops, compute.flops)
    if share >= Fraction(str(percent)):
        return None
    shown = floor(share * 100) / 100
    return f"{model.path} has {shown:g}% of its FLOPs covered, which is under {percent:g}%"
