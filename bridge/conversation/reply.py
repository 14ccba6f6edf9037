"""What a chat gets back."""

from dataclasses import dataclass
from typing import Any

from bridge.commands import Language, Result, StepResult


@dataclass(frozen=True)
class Prompt:
    """An open question. `Conversation.respond` takes its token, once, from the person asked."""

    token: str
    choices: tuple[str, ...] = ()
    """For outcome `ask`, where there is something to pick from. A `confirm` takes yes or no."""
    labels: tuple[str, ...] = ()
    """What to show for each choice, in the reply's language."""
    dismissal: str = ""
    """What to show for the answer False."""
    expires_in: float = 0


@dataclass(frozen=True)
class Reply:
    text: str
    """The message, or the transcript of one that was spoken."""
    result: Result
    body: str
    """The result in words: plain text, one fact a line."""
    language: Language
    ms: float
    prompt: Prompt | None = None
    headline: str = ""
    """For a `confirm`, the one sentence that says what will happen. The body has it too."""

    def as_json(self) -> dict[str, Any]:
        """The shape that `--json` and the HTTP API promise."""
        shape: dict[str, Any] = {
            "text": self.text,
            "router": self.result.router,
            "outcome": self.result.outcome,
            "reply": self.body,
            "ms": round(self.ms, 3),
            "steps": [_step_json(step) for step in self.result.steps],
        }
        if self.prompt and self.prompt.choices:
            shape["choices"] = list(self.prompt.choices)
        return shape


def _step_json(result: StepResult) -> dict[str, Any]:
    shape: dict[str, Any] = {"command": result.step.command, "args": dict(result.step.args)}
    if result.status:
        shape["status"] = result.status
    if result.state and result.state.readings:
        shape["readings"] = dict(result.state.readings)
    return shape
