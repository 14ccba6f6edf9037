"""`sim` and `run`: a bridge with its chats around it."""

import asyncio
import logging
import signal
import sys
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from bridge.chat.output import unblocked_log
from bridge.chat.terminal import Control, Terminal
from bridge.chat.voice import Listener
from bridge.cli import garbage
from bridge.cli.common import Failure
from bridge.cli.options import Options
from bridge.cli.wiring import Bridge, open_bridge
from bridge.commands import Catalog
from bridge.config import Config, Secrets
from bridge.routers import Passed

log = logging.getLogger(__name__)


async def serve(config: Config, secrets: Secrets, catalog: Catalog, options: Options) -> None:
    _end_on_signals()
    with unblocked_log(), suppress(asyncio.CancelledError):
        async with AsyncExitStack() as stack:
            bridge = await stack.enter_async_context(
                open_bridge(config, secrets, catalog, options.data, simulated=options.simulated)
            )
            listener = Listener(config)
            bridge.engine.hub.reloaded.connect(lambda: listener.reconfigure(bridge.engine.config))
            terminal = _terminal(bridge, listener, options)
            stack.callback(terminal.close)
            stack.callback(bridge.conversation.notices.connect(terminal.notice))
            if options.http is not None:
                from bridge.cli.http import serve_http

                await stack.enter_async_context(serve_http(bridge, secrets, options))
            if config.homeassistant.discovery:
                from bridge.cli.homeassistant import serve_homeassistant

                await stack.enter_async_context(
                    serve_homeassistant(bridge, secrets, options.broker)
                )
            checking = asyncio.create_task(_check_models(bridge))
            stack.callback(checking.cancel)
            for note in bridge.engine.standing():
                log.warning("%s", bridge.conversation.wording.note(note, config.language))
            stack.callback(asyncio.create_task(bridge.reloader.watch()).cancel)
            garbage.started()
            chats = [terminal.chat() if options.terminal else asyncio.Event().wait()]
            if options.discord_token:
                chats.append(_discord(bridge, listener, options.discord_token, options.data))
            elif not options.terminal and options.http is None:
                log.warning("No terminal, DISCORD_TOKEN or --http: only jobs and rules will run.")
            tasks = [asyncio.create_task(chat) for chat in chats]
            stack.push_async_callback(_cancel, tasks)
            await asyncio.sleep(0)  # the chats now listen for what jobs and rules report
            bridge.automation.start()
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()


async def _cancel(tasks: Sequence[asyncio.Task[object]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)


async def _discord(bridge: Bridge, listener: Listener, token: str, data: Path) -> None:
    from bridge.chat.discord import DiscordError, run_bot

    try:
        await run_bot(bridge.conversation, listener, token, bridge.automation.directory, data)
    except DiscordError as error:
        raise Failure(str(error)) from None


def _end_on_signals() -> None:
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task

    def end(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C does not wait
        loop.call_soon_threadsafe(task.cancel)

    signal.signal(signal.SIGINT, end)
    signal.signal(signal.SIGTERM, end)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        signal.signal(signal.SIGHUP, end)


def _terminal(bridge: Bridge, listener: Listener, options: Options) -> Terminal:
    controls: dict[str, Control] = {}
    pins = None
    if simulator := bridge.simulator:
        from bridge.cli.controls import sim_controls

        def follow_config() -> None:
            controls.update(sim_controls(simulator, bridge.devices, bridge.engine.config))

        follow_config()
        bridge.engine.hub.reloaded.connect(follow_config)
        pins = simulator.pins
    if options.terminal and sys.stdin.isatty():
        also = f", {' '.join(controls)}" if controls else ""
        log.info("Type a command or a sentence. Try help%s. Ctrl-C ends.", also)
    return Terminal(
        bridge.conversation,
        listener,
        as_json=options.as_json,
        controls=controls,
        pins=pins,
        history=options.data / "terminal-history",
    )


async def _check_models(bridge: Bridge) -> None:
    """Say at once what is wrong with a model's server, rather than at the first sentence."""
    for router in bridge.interpreter.models.values():
        router.warm()
        try:
            await router.check()
        except Passed as trouble:
            log.warning("%s", bridge.conversation.wording.notes(trouble.notes, "en"))
