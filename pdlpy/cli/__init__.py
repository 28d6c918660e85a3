"""The `pdlpy` command: a thin layer over the API, which turns every failure into an exit status."""

import gc
import os
import signal
import sys


def run() -> None:
    """The process lives for one job, so it neither collects garbage nor frees the graph."""
    try:
        gc.disable()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        from pdlpy.cli.commands import main  # here, so that an early interrupt is caught too
        from pdlpy.frontend import cache

        cache.may_write_at_home = True
        status = main(sys.argv[1:])
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        os.write(2, b"pdlpy: interrupted\n")
        os._exit(130)  # at once, or what the interrupt left half made would be finalized
    os._exit(status)  # all that was written has been flushed
