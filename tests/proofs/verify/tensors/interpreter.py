"""StableHLO's reference interpreter. It has a process of its own, since it aborts on an error."""

import json
import sys

from tests.support import run


def interpreted(programs):
    """For each text and its `dense<...>` arguments: the flat results, or None if it cannot run.

    With None for the arguments it is only verified.
    """
    return json.loads(
        run(sys.executable, __file__.replace("interpreter", "evaluate"), text=json.dumps(programs))
    )
