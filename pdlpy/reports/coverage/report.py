"""What `coverage` returns. Its renderers are imported only when one is needed."""

from pdlpy import files
from pdlpy.reports.coverage.baseline import Baseline, Loss, losses, read_baseline
from pdlpy.reports.coverage.data import Coverage


class Report(Coverage):
    """A survey's figures, with their page, their tables and their comparison with a baseline."""

    def lost_since(self, baseline: files.Path | Baseline) -> list[Loss]:
        """The matches that were in an earlier JSON report, and are not in this one."""
        old = baseline if isinstance(baseline, Baseline) else read_baseline(baseline)
        return losses(old, self.models)

    def to_html(self) -> str:
        from pdlpy.reports.coverage.page import render_page

        return render_page(self)

    def __str__(self) -> str:
        from pdlpy.reports.coverage.tables import render_tables

        return render_tables(self)
