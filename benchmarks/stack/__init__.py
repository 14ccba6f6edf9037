"""The whole bridge under faults: messages in, pins out, with SQLite and the firmware between."""
