"""Where the built-in scenarios and their default inputs are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries both folders inside the package; a checkout keeps them beside it.
_HOME = _PACKAGE if (_PACKAGE / "scenarios").is_dir() else _PACKAGE.parent

SCENARIOS = _HOME / "scenarios"


def data_file(name: str) -> Path:
    """The path of a default input that ships with evo."""
    return _HOME / "data" / name
