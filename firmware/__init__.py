"""What runs on a board, and unchanged in the simulator. All of it is valid MicroPython."""

VERSION = "0.2.0"
