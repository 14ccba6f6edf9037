"""Finding a Whisper model, and converting it once into the form that CTranslate2 runs.

CTranslate2's own converter needs PyTorch, which is gigabytes to install for a job that only
renames arrays.
"""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from huggingface_hub import snapshot_download
from platformdirs import user_cache_path
from safetensors.numpy import load_file
from tokenizers import Tokenizer

_TOKENIZER, _CONVERTED, _ORIGINAL = "tokenizer.json", "model.bin", "model.safetensors"
_FILES = [
    _TOKENIZER,
    _CONVERTED,
    _ORIGINAL,
    "config.json",
    "generation_config.json",
    "vocabulary.*",
]


def prepare(model: str) -> Path:
    """The folder to load for a hub name or a folder. Only the first call needs the network."""
    source = Path(model)
    if source.is_absolute():
        if not (source / _TOKENIZER).is_file():
            raise FileNotFoundError(f"there is no {source / _TOKENIZER}")
        if (source / _CONVERTED).is_file():
            return source
        weights = (source / _ORIGINAL).stat()
        model += f" {weights.st_size} {weights.st_mtime_ns}"
    cache = user_cache_path("pintalk", appauthor=False) / "speech"
    target = cache / hashlib.sha256(model.encode()).hexdigest()[:16]
    if not target.is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        # Built aside and renamed, so that an interrupted run leaves no half of a model.
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            built = Path(scratch, "model")
            if not source.is_absolute():
                source = Path(snapshot_download(model, allow_patterns=_FILES))
            if (source / _CONVERTED).is_file():
                shutil.copytree(source, built)
            else:
                _convert(source, built)
            try:
                built.rename(target)
            except OSError:
                if not target.is_dir():  # Otherwise another bridge got there first.
                    raise
    return target


def _convert(source: Path, target: Path) -> None:
    shape, generation = (
        json.loads((source / name).read_bytes())
        for name in ("config.json", "generation_config.json")
    )
    if shape.get("model_type") != "whisper":
        raise ValueError("it is not a Whisper model")
    weights = load_file(source / _ORIGINAL)
    spec = WhisperSpec(
        shape["encoder_layers"],
        shape["encoder_attention_heads"],
        shape["decoder_layers"],
        shape["decoder_attention_heads"],
    )

    def fill(layer: Any, *names: str) -> None:
        """Several names are stacked into one layer. Whisper's key projections have no bias."""
        parts = [weights.pop(f"model.{name}.weight") for name in names]
        biases = [
            weights.pop(f"model.{name}.bias", np.zeros(len(part), part.dtype))
            for name, part in zip(names, parts, strict=True)
        ]
        fields = ("gamma", "beta") if hasattr(layer, "gamma") else ("weight", "bias")
        for field, arrays in zip(fields, (parts, biases), strict=True):
            setattr(layer, field, np.concatenate(arrays))

    fill(spec.encoder.conv1, "encoder.conv1")
    fill(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = weights["model.decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = spec.decoder.embeddings.weight
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"model.{side}.embed_positions.weight"]
        fill(stack.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(stack.layer):
            at = f"{side}.layers.{index}"
            fill(layer.ffn.layer_norm, f"{at}.final_layer_norm")
            fill(layer.ffn.linear_0, f"{at}.fc1")
            fill(layer.ffn.linear_1, f"{at}.fc2")
            attentions = [(layer.self_attention, "self_attn", ["qkv", ["out"]])]
            if side == "decoder":
                attentions.append((layer.attention, "encoder_attn", ["q", "kv", ["out"]]))
            for attention, name, stacked in attentions:
                fill(attention.layer_norm, f"{at}.{name}_layer_norm")
                for linear, parts in zip(attention.linear, stacked, strict=True):
                    fill(linear, *(f"{at}.{name}.{part}_proj" for part in parts))

    tokenizer = Tokenizer.from_file(str(source / _TOKENIZER))
    # Some tokenizers leave out the timestamps at the end. One real token is the empty string.
    tokens = map(tokenizer.id_to_token, range(shape["vocab_size"]))
    spec.register_vocabulary([f"<|{i}|>" if t is None else t for i, t in enumerate(tokens)])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir()
    spec.save(str(target))
    shutil.copy(source / _TOKENIZER, target)
