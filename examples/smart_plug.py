"""A plugin: switch a smart plug that runs Tasmota.

Copy it beside devices.yaml, add `plugins: [smart_plug.py]` there, and put the plug's address in
.env, as in PLUG_URL=http://plug.local
"""

from pathlib import Path
from typing import Literal

import httpx

from bridge.automation.plugins import Refused
from bridge.commands import command
from bridge.config import Secrets

URL = Secrets.beside(Path(__file__)).get("PLUG_URL")


@command(ja="スマートプラグを入れる・切る", hint="the coffee maker", takes_schedule=True)
def plug(power: Literal["on", "off"]) -> str:
    """Switch the smart plug"""
    if URL is None:
        raise Refused("PLUG_URL is not set in .env.")
    try:
        answer = httpx.get(f"{URL}/cm", params={"cmnd": f"Power {power}"}, trust_env=False)
    except (httpx.ConnectError, httpx.ConnectTimeout):
        # The request never left. After any other error the plug may have switched.
        raise Refused("The plug cannot be reached.") from None
    return f"The plug is {answer.raise_for_status().json()['POWER'].lower()}."
