"""Reads a file up to a limit or as text, and writes several files, all or none."""

import os
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

_USUAL_BYTES = 1 << 16


def read_up_to(path: str | os.PathLike[str], limit: int) -> bytes:
    """One byte more than the limit shows a file that is too large. Asking for it all at once would allocate it all."""
    with open(path, "rb") as file:
        start = file.read(_USUAL_BYTES)
        return start + file.read(limit + 1 - _USUAL_BYTES) if len(start) == _USUAL_BYTES else start


def text_of(saved: bytes | str) -> str:
    """Without its byte order mark. Raises UnicodeError for bytes that are not in UTF-8, UTF-16 or UTF-32."""
    from json import detect_encoding

    return (
        saved.removeprefix("\ufeff")
        if isinstance(saved, str)
        else str(saved, detect_encoding(bytes(memoryview(saved)[:4])))
    )


def write_all(contents: Mapping[str, bytes | None]) -> None:
    """None removes a file. Each is replaced in one step, and those already replaced are put back if one fails."""
    staged: dict[str, str | None] = {}
    originals: dict[str, bytes | None] = {}
    with _stop_signals_held():
        try:
            for path, data in contents.items():
                path = path if data is None else os.path.realpath(path)
                staged[path] = None if data is None else f"{path}.{os.getpid()}.tmp"
                if temporary := staged[path]:
                    with open(temporary, "wb") as file:
                        _copy_ownership(path, temporary)
                        file.write(data or b"")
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


def _copy_ownership(path: str, temporary: str) -> None:
    try:
        old = os.stat(path)
    except FileNotFoundError:
        return
    if sys.platform != "win32":
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):  # Only root may give a file away, but a member of its group may keep that.
                os.chown(temporary, owner, group)
    os.chmod(temporary, stat.S_IMODE(old.st_mode))


@contextmanager
def _stop_signals_held() -> Iterator[None]:
    """A request to stop takes effect when the block is over. Python lets only the main thread arrange that."""
    import signal
    import threading

    is_main = threading.current_thread() is threading.main_thread()
    stops = [each for each in signal.Signals if is_main and each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]
    received: list[int] = []
    handlers = {each: signal.signal(each, lambda number, _: received.append(number)) for each in stops}
    try:
        yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler or signal.SIG_DFL)
        for number in received:
            signal.raise_signal(number)


def read_if_present(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None
