"""The text of a module that another library holds in this process. pdlpy imports none of them."""

from importlib import import_module
from io import StringIO
from typing import Any


def _of_the_bindings(module: object) -> bool:
    """Each project has its own copy of MLIR's bindings, so no one class can be asked for."""
    return hasattr(getattr(module, "operation", None), "get_asm")


def _of_xdsl(module: object) -> bool:
    operations = (one for one in type(module).__mro__ if one.__name__ == "Operation")
    return any(one.__module__.startswith("xdsl.") for one in operations)


def is_foreign_module(module: object) -> bool:
    return _of_the_bindings(module) or _of_xdsl(module)


def text_of(module: Any) -> str:
    """In generic form, in which no op is opaque, and with all its constants and locations."""
    if _of_the_bindings(module):
        return str(module.operation.get_asm(print_generic_op_form=True, enable_debug_info=True))
    printed = StringIO()
    printer = import_module("xdsl.printer").Printer
    printer(stream=printed, print_generic_format=True, print_debuginfo=True).print_op(module)
    return printed.getvalue()
