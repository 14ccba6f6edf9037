import random

import pytest

from bridge.config import BUILTIN, Secrets
from bridge.conversation import Interpreter
from bridge.conversation.urgent import UrgentReader

ALWAYS = """
stop | STOP | Stop. | !stop | /stop
ｓｔｏｐ | stop! | stop now | stop, stop | STOOOP | **STOP** 🛑
stop everything, the pump is flooding! | STOP! the tank is overflowing | STOP, it's smoking
stop everything the pump is flooding | the pump is flooding stop everything | stop all | stop it all
STOP STOP STOP the water is everywhere | no no no STOP
omg STOP the kiln is smoking | abort abort | kill everything now the hose burst
shut it all down! | shut everything off now | ABORT | oh no stop everything | no stop everything
the pump won't turn off stop everything | I can't shut it down emergency stop
water everywhere - emergency stop | hit the emergency stop | e-stop | can you stop everything?
oh no, stop! it's spilling | stop everything before it floods | stop everything at once
it won't drain so stop everything | I can't reach the valve, stop everything | halt everything now
what is that noise? stop everything! | please stop all the machines | stop everything for now
緊急停止！水があふれてる | 水があふれてる、全部止めて
煙が出てるから全部止めて | 緊急停止して水漏れだ
すべて停止してください | ストップ！ | 止まれ！危ない
今すぐ止めて | 止めて止めて | 非常停止お願いします
止めて！水が漏れてる | やばい、ストップ！
全部止めてくれる？ | led on lamp; stop | stop; led on pin=abc
"""
IF_ADDRESSED = """
stop, that's hilarious | stop. the tank is overflowing
please stop | ストップ | 止めて、水があふれてる
the tank is overflowing, STOP! | wait, stop | stop it's overflowing
the cellar is flooding STOP | my kiln is on fire stop now! | I can't turn it off STOP
煙が出てるストップ！ | ポンプが止まらないストップ！
"""
NEVER = """
stop the pump | don't stop | don't stop everything | do not stop everything! | never stop it all
stop everything? | stop?
should I stop everything | he said "stop everything" | type 'stop' to stop
stop everything in 5 minutes | stop everything in the office | stop everything except the pump
stop everything, except the pump | at 10pm, stop everything | if it floods, stop everything
where is the emergency stop | the emergency stop button is red | emergency stop is broken
how do I stop everything | I will stop everything | stop all the fans | stop by tomorrow | stop it
stop stop the pump | stop, the pump | 止めて、扇風機
shut everything down | kill everything in the office now | stop the pump it's flooding
stop the fan that is loud | stop the pump when the tank is full | STOP the pump
stop for now | the bus stop | she said: stop | don't just stop everything | non-stop | stop job 3
the pump won't STOP! | it won't stop everything | it is a rolling stop! | no emergency stop here
the fan is going to STOP | the bot doesn't really stop everything | abort | abort the cycle
the music is playing nonstop! | ポンプがうるさいから止めて！
the pump is loud, stop | stop watering | stop after=5m | it stopped everything | addbrand estop
ポンプを止めて | ポンプ止めて！ | 止めて
全部止めないで | 全部止めた | 緊急停止しないで | 緊急停止ボタンはどこ
「緊急停止」と言った | 緊急停止って何
5分後に全部止めて | 温室のライトを全部止めて | ポンプ以外全部止めて
今すぐ止めないで | 全部止めてと言われた | 緊急停止した
完全停止 | 水が漏れたら、全部止めて | 止めて、ポンプを
"""


@pytest.fixture(scope="module")
def holds_stop(example):
    return UrgentReader(BUILTIN, example, Interpreter(BUILTIN, example, Secrets({}))).holds_stop


def each(table):
    return [text.strip() for line in table.strip().splitlines() for text in line.split("|")]


@pytest.mark.parametrize(
    ("table", "expected"),
    [(ALWAYS, (True, True)), (IF_ADDRESSED, (True, False)), (NEVER, (False, False))],
    ids=["always", "if addressed", "never"],
)
def test_what_is_a_stop(holds_stop, table, expected):
    found = {text: (holds_stop(text), holds_stop(text, addressed=False)) for text in each(table)}
    assert {text: got for text, got in found.items() if got != expected} == {}


def test_all_of_some_devices_is_no_full_stop(holds_stop):
    some = each("ポンプ全部止めて | ライトすべて停止 | 温室全部止めて | タイマー全部止めて")
    whole = each("火事全部止めて | やばい全部止めて | 緊急停止です。ポンプ全部止めて")
    whole.append("ストップ！ポンプ全部止めて")
    assert [text for text in (*some, *whole) if holds_stop(text)] == whole


def test_no_line_beside_a_stop_takes_it_away(holds_stop):
    chance = random.Random(1)
    others = [*each(NEVER), "x" * 5000, "あ" * 5000, "\ufffd", "please " * 900, '"', "「"]
    for _ in range(500):
        stop, other = chance.choice(each(ALWAYS)), chance.choice(others)
        assert holds_stop(f"{stop}\n{other}"), (stop, other)
        assert holds_stop(f"{other}.\n{stop}"), (stop, other)
