"""Writes several files, all or none."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress


def write_all(contents: Mapping[str, bytes | None]) -> None:
    """None removes a file. Each is replaced in one step, and those already replaced are put back if one fails."""
    staged: dict[str, str | None] = {}
    originals: dict[str, bytes | None] = {}
    try:
        for path, data in contents.items():
            path = path if data is None else os.path.realpath(path)
            staged[path] = None if data is None else f"{path}.{os.getpid()}.tmp"
            if temporary := staged[path]:
                with open(temporary, "wb") as file:
                    file.write(data or b"")
                with suppress(FileNotFoundError):
                    shutil.copymode(path, temporary)
        for path, temporary in staged.items():
            original = read_if_present(path)
            os.replace(temporary, path) if temporary else os.remove(path)
            originals[path] = original
    except BaseException:
        for path, original in originals.items():
            with suppress(OSError):
                write_all({path: original})
        for temporary in filter(None, staged.values()):
            with suppress(OSError):
                os.remove(temporary)
        raise


def read_if_present(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None
