"""Runs one workflow in graphon. `benchmarks.workflows` starts it with graphon's own Python.

graphon reaches a model through the executable that SLIM_BINARY_PATH names. Called with `-action`,
this file is that executable too: it records the prompt, and gives the answer that it was handed.
"""

import json
import os
import sys
from importlib import import_module
from pathlib import Path


def model(action: str) -> None:
    request = json.load(sys.stdin)["data"]
    reply: dict[str, object] = {"num_tokens": 1}
    if action == "get_ai_model_schemas":
        reply = {
            "model_schema": {
                "model": request["model"],
                "label": {"en_US": "stand-in"},
                "model_type": "llm",
                "fetch_from": "predefined-model",
                "features": [],
                "model_properties": {"mode": "chat", "context_size": 8192},
                "parameter_rules": [],
            }
        }
    elif action == "invoke_llm":
        Path("prompt.json").write_text(json.dumps(request["prompt_messages"]), "utf-8")
        reply = {"delta": {"message": {"content": os.environ["MODEL_ANSWER"]}}}
    print(json.dumps({"event": "chunk", "data": reply}))
    print(json.dumps({"event": "done"}))


def run() -> None:
    job = json.load(sys.stdin)
    os.environ["MODEL_ANSWER"] = job["answer"]
    engine = import_module("graphon.dsl").loads(
        job["app"],
        credentials={
            "model_credentials": [{"vendor": "openai", "values": {"openai_api_key": "unused"}}],
            "slim": {"marketplace_url": "http://127.0.0.1:9", "plugin_folder": "plugins"},
        },
        start_inputs=job["inputs"],
        run_context={"workflow_run_id": job["run"]},
    )
    *_, last = engine.run()
    prompt = json.loads(Path("prompt.json").read_text("utf-8"))
    print(json.dumps({"outputs": last.outputs, "prompt": [m["content"] for m in prompt]}))


if __name__ == "__main__":
    if "-action" in sys.argv:
        model(sys.argv[sys.argv.index("-action") + 1])
    else:
        run()
