"""`rule add`, `rules` and `rule remove`."""

from contextlib import suppress

from bridge.automation.agenda import describe_rule
from bridge.automation.rules import Rules
from bridge.automation.runs import Ending, Runs
from bridge.automation.services import Services
from bridge.automation.steps import same_person
from bridge.automation.watch import chat_name
from bridge.commands import Note, Person, Refusal, StepResult, fold
from bridge.commands.builtin.automation import ALL
from bridge.engine import Action, Missing
from bridge.store import ChatRule

MAX_RULES = 100
_LAST = "last_rule"


class RuleCommands:
    def __init__(self, services: Services, rules: Rules, runs: Runs) -> None:
        self._services = services
        self._ledger = services.ledger
        self._made = services.ledger.chat_rules
        self._rules = rules
        self._runs = runs

    async def add(self, action: Action, person: Person) -> StepResult:
        """The gate has checked its commands, as this person's, and asked for a yes."""
        args, ticket = action.step.args, self._services.engine.stop.ticket()
        hold, cooldown = (float(str(args.get(name, 0))) for name in ("hold", "cooldown"))
        steps = tuple(inner.step for inner in action.inner)
        if len(self._made) >= MAX_RULES:
            raise Refusal(Note("too_many_rules", limit=MAX_RULES))
        for other in self._made.values():
            if (other.when, other.steps) == (args["when"], steps) and same_person(
                other.person, person
            ):
                raise Refusal(Note("rule_exists", name=chat_name(other.id)))
        id_ = self._ledger.notes[_LAST] = self._ledger.notes.get(_LAST, 0) + 1
        self._made[str(id_)] = ChatRule(id_, str(args["when"]), steps, person, hold, cooldown)
        try:
            await self._ledger.save()
            if ticket.void and not self._services.steps.protects(steps):
                raise Refusal(Note("voided_by_stop"))
        except BaseException:
            self._made.pop(str(id_), None)
            raise
        finally:
            self._rules.load()
            self._services.commit()
        if chat_name(id_) not in self._rules.watches:  # removed while it was being stored
            raise Refusal(Note("rule_removed", name=chat_name(id_), when=args["when"]))
        line = describe_rule(self._rules.watches[chat_name(id_)])
        return StepResult(action.step, "done", (Note("rule_added", rule=id_, line=line),))

    async def show(self, action: Action, person: Person) -> StepResult:
        notes = []
        for watch in self._rules.watches.values():
            line = describe_rule(watch)
            if watch.chat:
                line = Note("line_by", line=line, person=watch.person.name)
            if self._rules.is_held(watch):
                line = Note("line_paused", line=line, pause=Note("paused_until_resume"))
            notes.append(line)
        notes += [
            Note("rule_unusable", id=id_, why=why) for id_, why in self._rules.unusable.items()
        ]
        return StepResult(action.step, "done", tuple(notes) or (Note("no_rules"),))

    async def remove(self, action: Action, person: Person) -> StepResult:
        chosen = self._chosen(action, person)
        notes = [Note("rule_removed", name=chat_name(rule.id), when=rule.when) for rule in chosen]
        for rule, note in zip(chosen, notes, strict=True):
            del self._made[str(rule.id)]
            why = (Note("ended_by_cancel", person=person.name),)
            for run in self._runs.active:
                if run.by_rule and run.name == chat_name(rule.id):
                    self._runs.end(run.key, Ending(why, undo=True, tell=False))
            if not same_person(rule.person, person):
                self._services.report(note, *why, place=rule.person.place)
        self._rules.load()
        notes += await self._services.store(restrains=True)
        return StepResult(action.step, "done", tuple(notes))

    def _chosen(self, action: Action, person: Person) -> list[ChatRule]:
        said = action.step.args.get("rule")
        allowed = [rule for rule in self._made.values() if self._may_remove(rule, person)]
        if said is None or said == ALL:
            if not allowed:
                raise Refusal(Note("no_rules_to_remove"))
            if said == ALL or len(self._made) == 1:
                return allowed
            labels = {str(r.id): Note("rule_label", id=r.id, when=r.when) for r in allowed[:25]}
            question = Note("which_rule", rules=tuple(labels.values()))
            raise Missing("rule", question, tuple(labels), labels=labels)
        with suppress(KeyError):
            if self._made[str(said)] not in allowed:
                raise Refusal(Note("rule_not_yours", person=self._made[str(said)].person.name))
            return [self._made[str(said)]]
        if fold(str(said)) in map(fold, self._services.config.rules):
            raise Refusal(Note("rule_in_file", name=said))
        raise Refusal(Note("unknown_rule", name=said))

    def _may_remove(self, rule: ChatRule, person: Person) -> bool:
        """Its author may, and whoever may move all that it moves. All pages share one token."""
        shared = person.source == rule.person.source == "api"
        if person.owner or shared or same_person(rule.person, person):
            return True
        moves = any(action.move for action in self._services.steps.actions(rule.steps))
        return moves and not self._services.steps.forbidden(rule.steps, person)
