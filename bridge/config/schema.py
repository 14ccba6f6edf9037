"""The JSON Schema for editors. `python -m bridge.config.schema` prints it."""

import json
from pathlib import Path

from bridge.config.declarations import STANDARD
from bridge.config.load import file_form

SCHEMA_PATH = Path(__file__).with_name("devices.schema.json")


def schema_text() -> str:
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "pintalk's devices.yaml",
        **file_form(STANDARD).schema(),
        "patternProperties": {"^x-": {"description": "Not read: a place for YAML anchors."}},
    }
    return json.dumps(schema, indent=2) + "\n"


if __name__ == "__main__":
    print(schema_text(), end="")
