"""Whether a message answers our open question."""

from contextlib import suppress

from bridge.commands import MAX_MESSAGE, Catalog, Plan, Question, Refusal, Value, fold, split_typed
from bridge.commands.arguments import Flag, Text, Type
from bridge.config import BUILTIN
from bridge.conversation.interpreter import Interpreter


def answer_in(
    text: str,
    question: Question | None,
    catalog: Catalog,
    interpreter: Interpreter,
    plan: Plan | None = None,
) -> Value | None:
    """The answer, if the message is one and nothing more. No `question` means "yes or no?"."""
    if len(text) > MAX_MESSAGE:
        return None
    phrases = interpreter.phrases
    agreed = phrases.agreement(text, None if question else plan)
    if question is None:
        return agreed
    wanted = _plugins_type(question, catalog)
    if isinstance(wanted, Flag) and agreed is not None:
        return wanted.write(agreed)
    for choice in question.choices:
        if fold(choice) == fold(text):
            return choice
    if agreed is False or (agreed and len(question.choices) == 1):
        return agreed
    if split_typed(catalog, text):
        return None
    if isinstance(wanted, Text):  # any message would fit, so it must look like no order or chat
        return phrases.answer(Question(question.plan, 0, "name", question.note), text)
    if wanted:
        with suppress(Refusal):
            wanted.read(question.argument, text.strip())
            return text.strip()
    return phrases.answer(question, text)


def _plugins_type(question: Question, catalog: Catalog) -> Type | None:
    """The phrases know our own arguments by name. A plugin's are known only by their type."""
    command = catalog.get(question.plan.steps[question.index].command)
    if command is None or BUILTIN.get(command.name) or command.target:
        return None
    return next((p.type for p in command.own_params if p.name == question.argument), None)
