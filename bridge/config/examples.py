"""The set-ups that come with pintalk: inside the wheel, or at the top of a checkout."""

from pathlib import Path

from bridge.commands import fold
from bridge.forms.errors import ConfigError, hint, shown

_PACKAGED = Path(__file__).with_name("bundled")
_TOP = _PACKAGED if _PACKAGED.exists() else Path(__file__).parents[2]


def recipes() -> dict[str, Path]:
    return {file.parent.name: file for file in sorted(_TOP.glob("examples/*/devices.yaml"))}


def example_path(name: str | None = None) -> Path:
    """A recipe's `devices.yaml`, or without a name the reference set-up's."""
    if name is None:
        return _TOP / "devices.yaml"
    known = recipes()
    if found := known.get(fold(name).replace(" ", "-")):
        return found
    raise ConfigError(f"There is no example {shown(name)}. {hint(name, known)}")
