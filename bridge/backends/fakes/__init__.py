"""Each maker's gear as it answers on a broker, for the simulator and the tests."""
