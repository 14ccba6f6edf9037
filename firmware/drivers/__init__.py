"""One file for each driver, each with a class `Driver(spec, model, hardware)`.

An output's driver is idle from the start. It has `OPS` (the commands that it obeys), `TAKES`
(their arguments), `show(look)`, where None is idle, and `release()`. A sensor's is an `Input`.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.hardware import Hardware
    from firmware.settings import Spec


class Input:
    BLOCKS = 0

    def __init__(self, spec: "Spec", model: str, hardware: "Hardware") -> None:
        self.spec = spec
        self.model = model
        self.hardware = hardware
        self.machine = hardware.module("machine")
        self.start()

    def start(self) -> None:
        pass

    def stirred(self) -> bool:
        """Whether an interrupt asks for a sample now."""
        return False

    def release(self) -> None:
        pass
