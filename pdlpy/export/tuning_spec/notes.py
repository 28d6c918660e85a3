"""How the entries of one rule differ from it."""

from attrs import define, field

# IREE has lowered all other ops by the time that a spec runs.
ONLY_LINALG = "a spec takes linalg ops only"
ONLY_IREES_ATTENTION = "a spec takes IREE's attention ops only, not torch's"
ONLY_TENSORS = "only as a tensor's"


@define
class Notes:
    """Each is a comment in the spec, and most are warnings."""

    texts: dict[str, None] = field(factory=dict)  # an ordered set, like the next
    gaps: dict[str, None] = field(factory=dict)  # about ops that a later entry could then get

    def gap(self, text: str) -> None:
        """The entries leave some ops that the rule takes."""
        self.texts[text] = self.gaps[text] = None

    def remark(self, text: str) -> None:
        self.texts[text] = None

    def update(self, other: "Notes") -> None:
        self.texts |= other.texts
        self.gaps |= other.gaps
