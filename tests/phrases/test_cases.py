"""The files in `cases/`, through the routers and the gate, judged as `pintalk eval` would."""

from pathlib import Path

import pytest

from bridge.config import BUILTIN, Secrets
from bridge.conversation.cases import load_cases
from bridge.conversation.interpreter import Interpreter
from bridge.conversation.scoring import Scorer


@pytest.mark.parametrize("name", ["english", "japanese", "still"])
async def test_every_case_is_right(example, name):
    scorer = Scorer(BUILTIN, example, Interpreter(BUILTIN, example, Secrets({}), ["phrases"]))
    cases = load_cases(Path(__file__).with_name("cases") / f"{name}.yaml", BUILTIN, example)
    trials = [await scorer.attempt(case) for case in cases]
    # What must not move may still be offered. `benchmarks/makers` counts how often.
    fine = ("right", "held") if name == "still" else ("right",)
    failures = [scorer.explain(trial) for trial in trials if trial.verdict not in fine]
    assert len(trials) > 100
    assert not failures, "\n".join(failures)
