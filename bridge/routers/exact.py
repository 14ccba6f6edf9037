"""Typed commands, which need no model."""

import re
from dataclasses import replace
from functools import cached_property

from bridge.commands import Catalog, Command, Note, Plan, Refusal, Step, closest, fold, split_typed
from bridge.commands.builtin import automation, boards, core
from bridge.commands.typed import TypedLine
from bridge.config import Config
from bridge.routers.router import Context, Passed

# Commands that are also how an ordinary sentence may begin.
_PLAIN_WORDS = {
    command.name
    for module in (core, automation, boards)
    for command in vars(module).values()
    if isinstance(command, Command) and " " not in command.name
}
_PART = re.compile(r"""(?:(?<![^\s=])(?:"[^"\n]*"|“[^”\n]*”|「[^」\n]*」)|[^;；\n])+""")
_PARTING = re.compile("[;；\n]")
_PREPOSITIONS = {"to", "at", "for", "by", "in", "until"}
_ALL = {"all", "全部", "すべて"}


class Exact:
    name = "exact"

    def __init__(self, catalog: Catalog, config: Config) -> None:
        self._catalog = catalog
        self._config = config

    @cached_property
    def _by_initials(self) -> dict[str, list[str]]:
        """The commands that are no everyday words, by their first two letters."""
        names: dict[str, list[str]] = {}
        for command in self._catalog:
            if command.name not in _PLAIN_WORDS:
                names.setdefault(command.name[:2], []).append(command.name)
        return names

    async def route(self, text: str, context: Context) -> Plan | None:
        return self.read(text)

    def _lines(self, text: str) -> list[TypedLine | None]:
        """One command, or several on lines of their own or parted by semicolons."""
        parts = _PART.findall(text) if _PARTING.search(text) else [text]
        return [split_typed(self._catalog, part) for part in parts if part.strip()]

    def read(self, text: str) -> Plan | None:
        parts = self._lines(text)
        lines = [line for line in parts if line]
        if not lines:
            self._hint_at_misspelling(text)
            return None
        if len(lines) < len(parts):
            # A semicolon may be inside quotes. Anything else may take the command back.
            whole = split_typed(self._catalog, text)
            if whole is None or "\n" in text.strip() or not re.search('["“「]', text):
                if any(line.has_keys for line in lines):
                    raise Passed(Note("partly_typed"))
                return None
            lines = [whole]
        steps = [step for line in lines if (step := self._step(line))]
        return Plan(tuple(steps), self.name) if len(steps) == len(lines) else None

    def _step(self, line: TypedLine) -> Step | None:
        line = self._unpunctuated(line)
        if line.has_keys:
            return line.read()
        if line.command.name in _PLAIN_WORDS:
            try:
                step = line.read()
            except Refusal:
                return None
            return step if self._names_something(step) else None
        said = fold(line.rest)
        if line.command.kind and said in _ALL and said not in self._config.device_names:
            raise Passed(Note("unknown_device", name=line.rest), Note("help_aim"))
        try:
            return line.read()
        except Refusal as refusal:
            # "relay on pump for 5 minutes" and "led set desk lamp" are sentences.
            spaced_name = any(
                fold(" ".join(line.rest.split()[:count])) in self._config.device_names
                for count in (2, 3)
                if count <= len(line.rest.split())
            )
            has_preposition = not _PREPOSITIONS.isdisjoint(said.split()[1:-1])
            if line.too_wordy or spaced_name or has_preposition:
                raise Passed(*refusal.notes) from None
            raise

    def _unpunctuated(self, line: TypedLine) -> TypedLine:
        """Phones and transcripts end "Relay on pump." with a stop. A brand may own one: Yahoo!"""
        rest = line.rest.rstrip(".!。")
        if rest == line.rest or not line.command.target or not rest:
            return line
        is_name = fold(line.rest.split()[-1]) in self._config.device_names
        return line if is_name else replace(line, rest=rest)

    def _names_something(self, step: Step) -> bool:
        """Tells `status pump` and `help led` from "status report" and "help me"."""
        if "device" in step.args:
            said, devices = str(step.args["device"]), self._config.device_names
            return fold(said) in devices or closest(said, devices) is not None
        if isinstance(job := step.args.get("job"), str):
            config = self._config
            known = (*_ALL, *config.device_names, *config.scene_names)
            schedules = map(fold, config.schedules)
            return job.lstrip("#").isdecimal() or fold(job) in (*known, *schedules)
        if step.command == automation.wait.name:
            return bool(step.args)
        if "command" in step.args:
            said = fold(str(step.args["command"]))
            names = {word for c in self._catalog for word in (c.name, c.name.split()[0])}
            return said in core.EVERY_COMMAND or closest(said, names) is not None
        return True

    def _hint_at_misspelling(self, text: str) -> None:
        words = fold(text).lstrip("!/").split()
        meant_as_typed = len(words) <= 8 and ("=" in text or text.lstrip()[:1] in "!/")
        if not words or not (meant_as_typed or len(words) <= 3):
            return
        if meant_as_typed:
            names = [command.name for command in self._catalog]
        else:
            names = self._by_initials.get(words[0][:2], [])
        for said in (" ".join(words[:2]), words[0]) if names else ():
            match = closest(said, [name for name in names if name.count(" ") == said.count(" ")])
            if match:
                raise Passed(
                    Note("unknown_command", name=said[:40]), Note("did_you_mean", name=match)
                )

    async def close(self) -> None:
        """It holds nothing open."""
