"""Writing files, so that a write that fails leaves what was there."""

import errno
import os
import secrets
import stat
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path


def replace_files(contents: Mapping[Path, bytes], new_mode: int = 0o666) -> None:
    """Write each to a draft beside it, and rename the drafts once all are whole. Links are followed."""
    drafts: dict[Path, Path] = {}
    try:
        for path, data in contents.items():
            target = Path(os.path.realpath(path))
            if _is_stream(path):
                path.write_bytes(data)
            else:
                drafts[target] = target.with_name(f".talweg-{secrets.token_hex(8)}")
                _write_draft(drafts[target], data, target, new_mode)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def _is_stream(path: Path) -> bool:
    """A device, a pipe, or the file that this process's output goes to: its reader would not see a replacement."""
    if not path.exists():
        return False
    outputs = (Path("/dev/stdout"), Path("/dev/stderr"))
    return not path.is_file() or any(output.exists() and path.samefile(output) for output in outputs)


def _write_draft(draft: Path, data: bytes, target: Path, new_mode: int) -> None:
    old = target.stat() if target.exists() else None
    if old and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    # The draft of a private file is private from the start.
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if old else new_mode)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if old:
        # Only root may give a file away, and Windows and some drives have no owners or modes.
        for owner in ((-1, old.st_gid), (old.st_uid, -1)) if hasattr(os, "chown") else ():
            with suppress(OSError):
                os.chown(draft, *owner)
        with suppress(OSError):
            draft.chmod(stat.S_IMODE(old.st_mode))
