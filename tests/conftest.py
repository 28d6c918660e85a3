import os
import shutil
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support import MLIR_HEADERS, OPENBLAS

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A job that starts in the background ignores Ctrl-C, and so would the commands that tests run.
signal.signal(signal.SIGINT, signal.default_int_handler)

TOOLS = {
    "llvm": (
        ("mlir-opt-22", "mlir-pdll-22", "mlir-translate-22", "mlir-runner-22", "llc-22"),
        "apt-get install mlir-22-tools llvm-22",
    ),
    "mlir_headers": ((str(MLIR_HEADERS / "mlir/IR/OpBase.td"),), "apt-get install libmlir-22-dev"),
    "openblas": ((str(OPENBLAS),), "apt-get install libopenblas0-serial"),
    "c_compiler": (("cc",), "apt-get install gcc"),
    "chromium": (("chromium",), "apt-get install chromium"),
}


def pytest_configure(config):
    for marker, (programs, _) in TOOLS.items():
        config.addinivalue_line("markers", f"{marker}: needs {', '.join(programs)}")


def pytest_runtest_setup(item):
    for marker, (programs, install) in TOOLS.items():
        missing = [
            program
            for program in programs
            if not (shutil.which(program) or os.path.exists(program))
        ]
        if missing and item.get_closest_marker(marker):
            # CI installs every tool, so there a missing one is a failure.
            stop = pytest.fail if os.environ.get("CI") else pytest.skip
            stop(f"needs {missing[0]}; on Debian: {install}")
