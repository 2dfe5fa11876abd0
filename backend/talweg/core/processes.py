"""Talweg's own processes."""

import gc
import multiprocessing
import os
import signal
import threading


def collect_garbage_rarely() -> None:
    """Importing JAX and tracing make many objects, and little garbage."""
    gc.set_threshold(20_000)


def become_helper(niceness: int = 0) -> None:
    """End when the parent process does, and give way to it on the cores by this much."""

    def exit_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(0)

    # Ctrl+C reaches the whole group, and is the parent's to answer.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    collect_garbage_rarely()
    if hasattr(os, "nice"):
        os.nice(niceness)
