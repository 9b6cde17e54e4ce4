"""Returning freed memory to the system."""

import ctypes
import sys


def give_back_free_memory() -> None:
    """After files were read or a cohort was freed, the allocators would keep hundreds of MB."""
    if arrow := sys.modules.get("pyarrow.lib"):
        arrow.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
