"""One file for each kind of device: its traits, commands and wording. Each is found by itself."""
