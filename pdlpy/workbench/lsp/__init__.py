"""The language server. Only `server` and `places` know the protocol.

A keystroke must not wait for a whole file to load. So `documents` parses again only the item that
has changed, and `problems` first lowers only the patterns on the changed lines.
"""
