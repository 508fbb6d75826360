"""Compile the kernel again when a file that it builds on is edited. Numba watches only a function's own file."""

import functools
import hashlib
from pathlib import Path

from ... import jit

_SOURCE = b"".join(Path(__file__).with_name(name).read_bytes() for name in ("lanes.py", "loops.py"))

compiled = functools.partial(jit.compiled, version=f"_{hashlib.sha256(_SOURCE).hexdigest()[:8]}")
