"""MicroPython's `network` module for one simulated board, with one access point in range."""

SSID = "simulated"
PASSWORD = "simulated password"


class Network:
    STA_IF = 0

    def __init__(self) -> None:
        self.radio = Radio()

    def WLAN(self, interface: int) -> "Radio":
        return self.radio


class Radio:
    """Joins at once, and reports as a Pico W does. Its sockets are the host's own."""

    PM_NONE = 0x10
    _IDLE, _JOINED, _UNSEEN, _WRONG_PASSWORD = 0, 3, -2, -3

    def __init__(self) -> None:
        self.settings: dict[str, int] = {}
        self._active = False
        self._status = self._IDLE

    def active(self, on: bool) -> None:
        self._active = on

    def config(self, **settings: int) -> None:
        if not self._active:
            raise OSError("Wifi Not Started")
        self.settings.update(settings)

    def connect(self, ssid: str, password: str) -> None:
        if ssid != SSID:
            self._status = self._UNSEEN
        else:
            self._status = self._JOINED if password == PASSWORD else self._WRONG_PASSWORD

    def disconnect(self) -> None:
        self._status = self._IDLE

    def status(self) -> int:
        return self._status

    def isconnected(self) -> bool:
        return self._status == self._JOINED

    def ifconfig(self) -> tuple[str, str, str, str]:
        return "127.0.0.1", "255.0.0.0", "127.0.0.1", "127.0.0.1"
