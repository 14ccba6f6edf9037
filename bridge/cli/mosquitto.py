"""`pintalk mosquitto`."""

from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.common import ConfigOption, Failure, load


def mosquitto(
    config: ConfigOption = None,
    output: Annotated[
        Path, typer.Option("--output", metavar="DIR", help="Where the two files go.")
    ] = Path(),
    show: Annotated[
        bool,
        typer.Option("--show", help="Print each user:password instead, for another broker."),
    ] = False,
) -> None:
    """Write an account and access rules for the bridge and each board, for an outside broker."""
    from bridge.boards.keys import bridge_secret
    from bridge.boards.mosquitto import acl_file, password_file
    from bridge.boards.topics import all_logins

    setup, secrets, _ = load(config)
    logins = all_logins(setup, bridge_secret(secrets))
    if secrets.get("MQTT_USERNAME"):
        typer.echo("These accounts are used only once MQTT_USERNAME is removed.", err=True)
    if show:
        for login in logins:
            typer.echo(f"{login.user}:{login.password}")
        return
    others = setup.homeassistant.discovery or any(d.via for d in setup.devices.values())
    files = {
        "pintalk.passwords": password_file(logins),
        "pintalk.acl": acl_file(logins, others=others),
    }
    try:
        output.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (output / name).touch(mode=0o600)
            (output / name).write_bytes(text.encode())
    except OSError as error:
        raise Failure(f"Cannot write to {output}: {error.strerror}.") from error
    typer.echo(f"Wrote {len(logins)} accounts. Name the files in Mosquitto's configuration:")
    typer.echo(f"  password_file {(output / 'pintalk.passwords').resolve()}")
    typer.echo(f"  acl_file {(output / 'pintalk.acl').resolve()}")
