from tests.firmware.interpreter import compiled, micropython  # noqa: F401
