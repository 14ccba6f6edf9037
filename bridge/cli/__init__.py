"""The `pintalk` command: wiring, and nothing else."""

import os

from bridge.cli import garbage


def main() -> None:
    # Both have to come before the imports. pydantic would search every installed package.
    garbage.starting()
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    try:
        from bridge.cli import app
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    app.main()
