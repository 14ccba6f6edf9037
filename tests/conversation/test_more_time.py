"""Sentences whose meaning rests on the jobs that are waiting, through the whole bridge."""

import pytest

from tests.web.support import served


@pytest.mark.parametrize("later", ["relay off heater after=10m", "wait 10m; relay off heater"])
@pytest.mark.parametrize("more", ["give it 5 more minutes", "ヒーターあと5分つけて"])
async def test_more_time_never_shortens_a_run_that_a_job_ends(example, tmp_path, later, more):
    async with served(example, tmp_path) as bridge:
        await bridge.say(f"relay on heater; {later}")
        left = await bridge.say("how long is left on the heater?")
        assert "turn off the heater" in left["reply"]
        (step,) = (await bridge.say(more))["steps"]
        assert (step["command"], step["status"]) == ("extend", "done")
