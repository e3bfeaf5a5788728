"""Users' files as bytes and as text."""

import math
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from evo.errors import InputError

MAX_BYTES = 500_000_000

# GB2312 is the part of GBK that holds everyday Chinese. The rest of GBK would also accept "São Paulo" in
# Windows-1252, as it pairs any accented letter with the plain one after it.
_LOOSE = ["cp1252", "gbk"]
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb2312", *_LOOSE]


def read_bytes(path: str | Path, max_bytes: int = MAX_BYTES) -> bytes:
    """The content of a file that is there, is not empty and holds at most `max_bytes`."""
    try:
        with Path(path).open("rb") as file:
            size = Path(path).stat().st_size
            # A pipe or a device claims no size, so the read is capped too.
            content = b"" if size > max_bytes else file.read(size or max_bytes + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except IsADirectoryError:
        raise InputError(f"{path}: this is a folder; expected a file") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if max(size, len(content)) > max_bytes:
        raise InputError(f"{path}: the file is larger than the limit of {max_bytes / 1e6:g} MB")
    if not content:
        raise InputError(f"{path}: the file is empty")
    return content


def read_text(path: str | Path, max_bytes: int = MAX_BYTES) -> str:
    """The text of a user's file, without a byte-order mark and with every line ending in a line feed."""
    return decode(read_bytes(path, max_bytes), path)


def decode(content: bytes, path: str | Path) -> str:
    """`read_text` for `content` that has already been read from `path`."""
    # Tables and mazes are not prose, so no reading is refused for looking like noise.
    readings = from_bytes(content, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    match = min(readings, key=_doubt, default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{path}: not a text file in a known encoding; save it as UTF-8 text")
    if not text or text.isspace():
        raise InputError(f"{path}: the file is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _doubt(reading: CharsetMatch) -> tuple[float, int]:
    """The strictest encoding that fits wins; between the loose ones, the less garbled reading does."""
    return reading.chaos if reading.encoding in _LOOSE else 0, _ENCODINGS.index(reading.encoding)
