"""The simulator's fakes as files that MicroPython's unix port can import.

A declaration needs pydantic, so each fake is lifted out of its file with the names that it uses.
"""

import ast
import inspect
from pathlib import Path

from bridge import sim
from bridge.config.declarations import STANDARD
from bridge.devices import fake
from bridge.drivers.expanders import EXPANDERS

DECLARED = """
FAKES = {fakes}
def fake_of(driver, plugins):
    if driver in FAKES:
        module, name = FAKES[driver]
        return getattr(__import__(module, None, None, [name]), name)
"""


def lifted(module, wanted):
    """These top-level definitions, and all of the module's own that they need."""
    defined = {}
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            defined[node.name] = node
        elif isinstance(node, ast.Assign) and node.targets[0].id.isupper():
            defined[node.targets[0].id] = node
    wanted = list(wanted or defined)
    for name in wanted:
        used = {node.id for node in ast.walk(defined[name]) if isinstance(node, ast.Name)}
        wanted += used & defined.keys() - set(wanted)
    return "\n".join(ast.unparse(node) for name, node in defined.items() if name in wanted)


def fake_sources():
    """Source text by path. `fake_hardware` has FakeHardware, and `fake_network` has Network."""
    folder = Path(sim.__file__).parent
    fakes = {name: each.fake for name, each in (STANDARD.drivers | EXPANDERS).items() if each.fake}
    sources = {
        "fake_hardware.py": "from bridge.sim.hardware import FakeHardware",
        "fake_network.py": (folder / "network.py").read_text("utf-8"),
        "bridge/devices/fake.py": lifted(fake, None),
        "bridge/sim/declared.py": DECLARED.format(
            fakes={name: (kind.__module__, kind.__name__) for name, kind in fakes.items()}
        ),
    }
    for name in ("hardware", "modules", "pins"):
        sources[f"bridge/sim/{name}.py"] = (folder / f"{name}.py").read_text("utf-8")
    for module in {inspect.getmodule(kind) for kind in fakes.values()}:
        wanted = [kind.__name__ for kind in fakes.values() if kind.__module__ == module.__name__]
        text = f"from bridge.devices.fake import *\n{lifted(module, wanted)}"
        sources[f"{module.__name__.replace('.', '/')}.py"] = text
    return sources
