"""One file for each chip or circuit: its declaration and its fake. Each is found by itself."""
