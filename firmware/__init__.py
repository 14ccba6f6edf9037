"""MicroPython firmware."""
