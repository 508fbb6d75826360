"""Compile loops with Numba, once per machine."""

from typing import Any

import numba
import platformdirs

# By default Numba writes beside the source, which may be site-packages. Compiled code suits one machine
# only, so it does not belong in W2S_CACHE either, which people share.
numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(platformdirs.user_cache_path("w2s") / "numba")  # type: ignore[attr-defined]

compiled: Any = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
