"""`pintalk discover`."""

import asyncio
from typing import Annotated

import typer

from bridge.cli.common import DEFAULT_CONFIG, BrokerOption, ConfigOption, Failure, load, on_broker
from bridge.config import Config, Secrets
from bridge.devices.via import Announced


def discover(
    config: ConfigOption = None,
    broker: BrokerOption = None,
    seconds: Annotated[float, typer.Option(min=0.1, max=600, help="How long to listen.")] = 3,
) -> None:
    """List the Tasmota, Zigbee2MQTT and Shelly devices on your broker, as YAML. It only listens."""
    from bridge.gear import discovery

    if broker and not config and not DEFAULT_CONFIG.exists():
        setup, secrets = Config(), Secrets.beside(DEFAULT_CONFIG.absolute())
    else:
        setup, secrets, _ = load(config)
    setup = on_broker(setup, broker)
    if not setup.mqtt.url:
        raise setup.problem(("mqtt",), "Name your broker: `mqtt: {url: mqtt://HOST}`, or --broker.")
    announced = asyncio.run(_listen(setup, secrets, seconds))
    if devices := discovery.new_devices(setup, announced):
        typer.echo(discovery.as_yaml(devices), nl=False)
    elif announced:
        typer.echo("Every device that announced itself is set up already.", err=True)
    else:
        typer.echo("No device announced itself. Tasmota does so with SetOption19 0.", err=True)


async def _listen(setup: Config, secrets: Secrets, seconds: float) -> list[Announced]:
    from bridge.boards.transport import outside_client
    from bridge.gear import discovery

    client = outside_client(setup, secrets)
    try:
        return await discovery.listen(client, setup, seconds)
    except ConnectionError:
        raise Failure("Nothing could be discovered.") from None  # the client has logged why
    finally:
        await client.close()
