"""Loads a rule file of any format, or recalls its finished rules from an earlier run.

Invariant: rules are recalled only if all that they were made from is the same now. That is pdlpy
itself, the options, and the name and text of the file, of each dialect file and of each include.
No time stamp of a user's file is trusted.

Which files are included is known only after parsing, so an entry lists them, and each is looked up
again as the parser would do it. An `include "rocm"` that now finds a user's file of that name, and
no longer the library, thus outdates the entry just as an edit does.
"""

import os
import pickle
from collections.abc import Mapping
from contextlib import suppress

from pdlpy import collector
from pdlpy.frontend import cache, pickling
from pdlpy.frontend.formats import Request
from pdlpy.frontend.libraries import Library, RuleFiles
from pdlpy.rules.natives import Natives
from pdlpy.rules.rule import PatternSet
from pdlpy.source import PdlError, Source, require_text


def load(
    source: Source, given: Mapping[str, str], natives: Natives, skip_unsupported: bool
) -> PatternSet:
    require_text(source)
    request = Request(source, given, natives, skip_unsupported)
    is_file = isinstance(source, Library) or os.path.isfile(source.name)
    calls_python = natives.constraints or natives.rewrites  # which no other process has
    installation = cache.this_installation() if is_file and not calls_python else None
    with collector.paused():
        return _through_cache(request, installation) if installation else request.rules()


def _through_cache(request: Request, installation: bytes) -> PatternSet:
    sources = [request.source, *request.natives.catalog.sources]
    options = sorted(request.given.items()), request.skip_unsupported
    asked = ascii([options, [(type(source), source.name, len(source.text)) for source in sources]])
    texts = (source.text.encode("utf-8", "surrogatepass") for source in sources)
    made_from = b"\0".join([installation, asked.encode(), *texts])
    # An edited file takes the place of its old entry. Each project's `rules.pdl` has its own.
    place = "" if isinstance(request.source, Library) else request.files.main.real_path
    name = ascii([place, options, [source.name for source in sources]])

    if stored := cache.recall(name, made_from):
        includes, rules = pickle.loads(stored)
        if _are_unchanged(includes, request.files):
            recalled: PatternSet = pickling.loads(rules, _parts_of_this_run(request))
            return recalled
    patterns = request.rules()
    if cache.may_keep() and (rules := pickling.dumps(patterns, _parts_of_this_run(request))):
        includes = {key: _found_for(request.files, *key) for key in request.files.included}
        cache.keep(name, made_from, pickle.dumps((includes, rules)))
    return patterns


def _are_unchanged(includes: Mapping[tuple[str, str], object], files: RuleFiles) -> bool:
    """In order, and only up to the first change, so no file is read that the parser would not."""
    with suppress(PdlError):  # which the parser reports, at the `include`
        return all(_found_for(files, *key) == found for key, found in includes.items())
    return False


def _found_for(files: RuleFiles, wanted: str, folder: str) -> object:
    """All that matters of an include. A file is included only once, so links matter too."""
    source, real_path = files.include(wanted, folder)
    first_opened = [file.real_path for file in files.opened].index(real_path)
    return isinstance(source, Library), source.name, source.text, first_opened


def _parts_of_this_run(request: Request) -> list[object]:
    sources = (file.source for file in request.files.opened)
    return [request, request.natives, request.natives.catalog, *sources]
