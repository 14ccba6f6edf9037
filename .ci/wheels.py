"""Whether `pip install .` needs a compiler anywhere: resolve it from wheels for each platform.

This installs and runs nothing, so it shows only that the wheels exist.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).parents[1] / "pyproject.toml"
PLATFORMS = {
    "x86_64-manylinux_2_31": ("3.11", "3.13"),
    "aarch64-manylinux_2_31": ("3.11", "3.13"),
    "x86_64-apple-darwin": ("3.11", "3.13"),
    "aarch64-apple-darwin": ("3.11", "3.13"),
    "x86_64-pc-windows-msvc": ("3.11", "3.13"),
    "aarch64-pc-windows-msvc": ("3.12", "3.13"),  # PyYAML has no wheel for 3.11 there
}
PURE_SOURCE = "esptool"
"""It has no wheel, and nothing to compile."""
NOT_FOR_ARM32 = ("argon2-cffi-bindings", "cffi", "pillow", "psutil", "pyyaml")
"""Their makers publish no wheel for it. Raspberry Pi OS has an index of its own for such."""


def resolve(platform: str, python: str) -> list[str]:
    command = [sys.executable, "-m", "uv", "pip", "compile", "--system-certs", "-q", str(PROJECT)]
    command += ["--python-platform", platform, "--python-version", python, "--no-annotate"]
    command += ["--only-binary", ":all:", "--no-binary", PURE_SOURCE, "--no-header"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()


def find_arm32_wheels(names: list[str]) -> None:
    """The resolver has no name for that platform, so the wheels of its nearest are looked for."""
    tags = ("manylinux_2_31_armv7l", "manylinux2014_armv7l", "linux_armv7l")
    command = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", *names]
    command += ["--only-binary", ":all:", "--python-version", "3.11"]
    command += [f"--platform={tag}" for tag in tags]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*command, "-d", folder], check=True)


def main() -> None:
    for platform, pythons in PLATFORMS.items():
        for python in pythons:
            print(f"{platform}, Python {python}: {len(resolve(platform, python))} packages resolve")
    names = (pin.partition("==")[0] for pin in resolve("aarch64-manylinux_2_31", "3.11"))
    find_arm32_wheels([name for name in names if name not in (PURE_SOURCE, *NOT_FOR_ARM32)])
    print(f"32-bit ARM has wheels too. Not checked there: {', '.join(NOT_FOR_ARM32)}")


if __name__ == "__main__":
    main()
