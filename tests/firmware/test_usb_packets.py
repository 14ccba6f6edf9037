"""USB carries 64 bytes a packet, and input that ends on that boundary has stalled Picos."""

from bridge.boards.port import Port
from firmware import protocol
from tests.firmware.interpreter import until
from tests.wire.support import bench


async def test_a_line_that_fills_whole_packets_is_answered_with_nothing_after_it(micropython):
    async with micropython(bench()) as board:
        port = await Port.open(board.config.boards["bench"].port)
        answers = []
        port.on_frame = answers.append
        try:
            for size in (63, 64, 65, 128, 192, 256):
                port.send(protocol.WHO.rjust(size - 1))
                await until(lambda: answers)
                assert protocol.introduction(answers.pop())["name"] == "bench"
        finally:
            await port.close()
