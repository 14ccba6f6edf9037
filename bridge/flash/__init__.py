"""Putting MicroPython, the firmware and a board's settings on it."""
