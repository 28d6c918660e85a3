"""The `pdlpy` command: a thin layer over the API, which turns every failure into an exit status."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from pdlpy.cli import commands
from pdlpy.cli.arguments import make_parser
from pdlpy.cli.streams import tell
from pdlpy.source import PdlError


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        options = make_parser().parse_args(arguments)
        return commands.COMMANDS[options.command](options)
    except PdlError as error:
        tell(str(error) if error.location else f"pdlpy: error: {error}")
        return 2
    except BrokenPipeError:
        return 141  # as if by SIGPIPE, which is what a shell expects after `| head`
    except OSError as error:
        tell(f"pdlpy: error: {error.strerror or error}")
        return 2
    except MemoryError:
        tell("pdlpy: error: out of memory")
        return 2
    except KeyboardInterrupt:
        tell("pdlpy: interrupted")
        return 130


def run() -> NoReturn:
    """The process lives for one job, so it neither collects garbage nor frees the graph."""
    gc.disable()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = main()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    os._exit(status)
