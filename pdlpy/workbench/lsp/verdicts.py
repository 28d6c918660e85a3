"""Runs `check` or `verify` on a saved file, in a process of its own that can be stopped."""

import asyncio
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pdlpy import files, workers
from pdlpy.source import PdlError, Source, plural
from pdlpy.workbench.lsp.problems import Problem


async def verdicts(command: str, root: str, source: Source, flags: Sequence[str]) -> list[Problem]:
    """Those in `source`, which is the file `root` or one that it includes."""
    spare = ["--jobs", str(max(1, workers.cores() - 1))] * (command == "verify")
    words = "-P", "-m", "pdlpy", command, root, "--format", "sarif", *spare, *flags
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable, *words, stdin=asyncio.subprocess.DEVNULL, stdout=pipe, stderr=pipe
    )
    try:
        output, messages = await process.communicate()
    finally:
        with suppress(ProcessLookupError):
            process.terminate()
    if not output:
        raise PdlError(f"{command} failed: {files.decode(messages).strip()[-500:]}")
    results = (one for one in json.loads(output)["runs"][0]["results"] if one["ruleId"] != "load")
    found = filter(None, (_problem(result, source) for result in results))
    return _with_families_joined(sorted(found, key=lambda one: (one.location.offset, one.level)))


def _problem(result: Any, source: Source) -> Problem | None:
    place = result["locations"][0]["physicalLocation"]
    path, region = url2pathname(urlsplit(place["artifactLocation"]["uri"]).path), place["region"]
    if os.path.realpath(path) != source.name or region["startLine"] > len(source.line_starts):
        return None
    offset = source.line_starts[region["startLine"] - 1] + region["startColumn"] - 1
    return Problem(result["level"], result["message"]["text"], source.locate(offset))


def _with_families_joined(problems: Sequence[Problem]) -> list[Problem]:
    """The proofs of one family's patterns are told as one."""
    joined = []
    for (_, level), run in groupby(problems, lambda one: (one.location, one.level)):
        first, *more = run
        if level == "none" and more:
            rest = f"\nand {plural(len(more), 'more pattern')} of this family, also proved"
            joined.append(first._replace(message=first.message + rest))
        else:
            joined += first, *more
    return joined
