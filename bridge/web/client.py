"""The client behind `pintalk send`."""

from typing import Any

import httpx

from bridge.web.address import Address

PATIENCE = 180
"""Seconds. A message may wait for those before it, and then for a model."""


class SendError(Exception):
    """The text is fit to show, and says whether anything may have happened."""


class Client:
    def __init__(self, address: Address) -> None:
        self._address = address

    def is_running(self) -> bool:
        """Whether the very run that left the address answers there. Tells it nothing."""
        try:
            health = self._request("GET", "/health", timeout=5).json()
        except (httpx.HTTPError, ValueError):
            return False
        return isinstance(health, dict) and health.get("instance") == self._address.instance

    def get(self, path: str) -> dict[str, Any]:
        return self._call("GET", path)

    def post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        """Sent once, whatever happens."""
        return self._call("POST", path, json=body)

    def _call(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {self._address.key}"}
        try:
            response = self._request(method, path, headers=headers, timeout=PATIENCE, **options)
            answer: dict[str, Any] = response.json()
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise SendError("The bridge has just ended, so nothing was sent.") from None
        except (httpx.HTTPError, ValueError):
            raise SendError(
                "The bridge gave no answer. It may have acted: check with `pintalk send status`."
            ) from None
        if response.is_error:
            raise SendError(answer["error"])
        return answer

    def _request(self, method: str, path: str, **options: Any) -> httpx.Response:
        # No proxy from the environment: the bridge is on this machine. Nor is there any TLS, and
        # loading the certificates would be most of this command's time.
        url = self._address.url + path
        return httpx.request(method, url, trust_env=False, verify=False, **options)
