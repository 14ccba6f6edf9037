"""MicroPython's `network` module for one simulated board, with one access point in range."""

SSID = "simulated"
PASSWORD = "simulated password"
_ELEVEN_CHANNELS = ("XX", "US", "CA")


class Network:
    STA_IF = 0

    def __init__(self) -> None:
        self.radio = Radio()

    def WLAN(self, interface: int) -> "Radio":
        return self.radio

    def country(self, code: str) -> None:
        self.radio.next_country = code


class Radio:
    """Joins at once, and reports as a Pico W does. Its sockets are the host's own."""

    PM_NONE = 0x10
    SEC_WPA_WPA2, SEC_WPA3 = 0x00400006, 0x01000004
    _IDLE, _JOINING, _JOINED, _UNSEEN, _WRONG_PASSWORD = 0, 1, 3, -2, -3

    def __init__(self) -> None:
        self.settings: dict[str, int] = {}
        self.channel, self.security = 6, self.SEC_WPA_WPA2
        """The access point's."""
        self.next_country = self._country = "XX"
        self._active = False
        self._status = self._IDLE

    def active(self, on: bool) -> None:
        if on and not self._active:
            self._country = self.next_country
        self._active = on

    def config(self, **settings: int) -> None:
        if not self._active:
            raise OSError("Wifi Not Started")
        self.settings.update(settings)

    def connect(self, ssid: str, password: str, security: int = SEC_WPA_WPA2) -> None:
        if ssid != SSID or (self.channel > 11 and self._country in _ELEVEN_CHANNELS):
            self._status = self._UNSEEN
        elif security != self.security:
            self._status = self._JOINING
        else:
            self._status = self._JOINED if password == PASSWORD else self._WRONG_PASSWORD

    def disconnect(self) -> None:
        self._status = self._IDLE

    def status(self, what: str = "") -> int:
        if what == "rssi":
            return -58 if self.isconnected() else 0
        return self._status

    def isconnected(self) -> bool:
        return self._status == self._JOINED

    def ifconfig(self) -> tuple[str, str, str, str]:
        return "127.0.0.1", "255.0.0.0", "127.0.0.1", "127.0.0.1"
