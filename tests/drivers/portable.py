"""The simulator's fakes as files that MicroPython's unix port can import."""

from pathlib import Path

from bridge import sim


def fake_sources():
    """Source text by path. `fake_hardware` has FakeHardware, and `fake_network` has Network."""
    folder = Path(sim.__file__).parent
    return {
        f"fake_{n}.py": (folder / f"{n}.py").read_text("utf-8") for n in ("hardware", "network")
    }
