"""Jobs, rules, charts and plugins as a user meets them, in the simulator."""

from bridge.config import example_path
from tests.automation.process import sim
from tests.fakes.dify import FakeDify, answer

REAL_TIME = True
PLUGIN = '''\
import asyncio, subprocess, sys, time
from typing import Annotated
from bridge.commands import Range, command

print("imported")

@command(hint="the goldfish")
def feed(grams: Annotated[int, Range(5, 50)] = 20) -> str:
    """Feed the fish"""
    print("printed")
    subprocess.run([sys.executable, "-c", "print('from a child')"])
    return f"Fed {grams} g."

@command()
async def hang() -> None:
    await asyncio.gather(asyncio.to_thread(time.sleep, 999), chatter())

async def chatter():
    while True:
        print("hanging", flush=True)
        time.sleep(0.005)
'''


def test_a_job_survives_a_kill_and_fires_once_and_a_rule_tells_the_chat(tmp_path):
    setup = (
        example_path().read_text("utf-8").replace("    measure:", "    interval: 1s\n    measure:")
    )
    rules = "rules:\n  dry: {when: soil.moisture < 30, run: [led on grow_light], tell: true}\n"
    (tmp_path / "devices.yaml").write_text(setup + rules, "utf-8")
    with sim(tmp_path) as first:
        made = first.say("water the plants for 20 seconds in 3 seconds")
    assert made["steps"][0]["status"] == "scheduled" and made["pins"]["greenhouse"]["15"] == 1
    with sim(tmp_path) as second:
        second.hear("Job 1 ran.")
        assert second.say("/set soil 10")["pins"]["greenhouse"]["15"] == 0  # active low
        second.hear("Rule dry (soil is below 30%): soil: moisture 10%")
        chart = second.say("history soil")
        assert "lowest 10%" in chart["reply"] and "█" in chart["reply"]
        assert chart["pins"]["greenhouse"]["13"] == 1
    with sim(tmp_path) as third:
        assert "No jobs" in third.say("jobs")["reply"]
        third.say("good morning, everyone")
        assert third.say("history pump")["reply"].count("(job): relay on pump for=20s → done") == 1
        assert "Job 1" not in third.end()[1]
    assert b"good morning" not in (tmp_path / "data" / "pintalk.db").read_bytes()


def test_a_plugin_is_reached_through_dify_and_spoils_neither_the_json_nor_the_exit(tmp_path):
    (tmp_path / "devices.yaml").write_text("plugins: [fish.py]")
    (tmp_path / "fish.py").write_text(PLUGIN)
    with FakeDify() as dify, sim(tmp_path, env=dify.env) as bridge:
        dify.answers["tip 10 grams in for the fish"] = answer("feed", grams=10)
        fed = bridge.say("tip 10 grams in for the fish")
        assert (fed["router"], fed["reply"]) == ("dify", "✓ feed grams=10 → Fed 10 g.")
        assert "\nfeed: grams" in dify.calls[0]["inputs"]["CommandReference"]
        assert "Feed the fish" in bridge.say("help feed")["reply"]
        bridge.send("hang")
        bridge.hear("hanging")
        bridge.process.terminate()
        _, said = bridge.end()
        assert bridge.process.stdout.read() == ""
    assert "imported\n" in said and "printed\nfrom a child\n" in said and "Traceback" not in said
