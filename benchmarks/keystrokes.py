"""How long the language server takes from a keystroke to its diagnostics, and to a completion.

python -m benchmarks.keystrokes
"""

import asyncio
import re
import statistics
import sys
import time
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

from pdlpy.frontend.libraries import FOLDER

FILES = "arith", "fusions", "wide_int", "stablehlo/slices"
TYPED = "rank(x) == 1, "
PLACES = 8


async def measure(path):
    """Types a condition into several `where` lines, and takes it out again."""
    client, published, text = LanguageClient("benchmark", "1"), asyncio.Queue(), path.read_text()
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda note: published.put_nowait(note))
    await client.start_io(sys.executable, "-m", "pdlpy", "lsp")
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    item = lsp.TextDocumentItem(path.as_uri(), "pdlpy", 0, text)
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
    await published.get()
    places = [found.end() for found in re.finditer(r"(?m)^ +where ", text)]
    diagnostics, completions, version = [], [], 0
    for at in places[:: max(1, len(places) // PLACES)]:
        for count in range(1, len(TYPED) + 1):
            version, before = version + 1, text[:at] + TYPED[:count]
            change = lsp.TextDocumentContentChangeWholeDocument(before + text[at:])
            document = lsp.VersionedTextDocumentIdentifier(uri=item.uri, version=version)
            start = time.perf_counter()
            client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
            while (await published.get()).version != version:
                pass
            diagnostics.append(time.perf_counter() - start)
            cursor = lsp.Position(before.count("\n"), len(before.rpartition("\n")[2]))
            asked = lsp.CompletionParams(lsp.TextDocumentIdentifier(item.uri), cursor)
            await client.text_document_completion_async(asked)
            completions.append(time.perf_counter() - start - diagnostics[-1])
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return diagnostics, completions


def shown(times):
    median, ninth = statistics.median(times), statistics.quantiles(times, n=10)[-1]
    return f"{median * 1000:.0f} ms, {ninth * 1000:.0f} ms"


if __name__ == "__main__":
    for name in FILES:
        times = asyncio.run(measure(Path(FOLDER, f"{name}.pdl")))
        print(f"| `{name}` | {' | '.join(map(shown, times))} |", flush=True)
