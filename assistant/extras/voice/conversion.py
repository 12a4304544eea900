"""From Whisper as OpenAI publishes it to CTranslate2's 8-bit form.

CTranslate2's own converter needs PyTorch and Transformers, which are too much for a Raspberry Pi.
All that it does for this model is to rename and join tensors.
"""

import json
from pathlib import Path
from typing import Any

import numpy
from ctranslate2.specs import WhisperSpec
from safetensors import safe_open
from tokenizers import Tokenizer


def convert(source: Path, target: Path) -> None:
    shape, generation = (
        json.loads((source / name).read_bytes())
        for name in ("config.json", "generation_config.json")
    )
    spec = WhisperSpec(
        *(shape["encoder_layers"], shape["encoder_attention_heads"]),
        *(shape["decoder_layers"], shape["decoder_attention_heads"]),
    )
    with safe_open(source / "model.safetensors", "numpy") as tensors:
        _Filler(tensors).whisper(spec)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads", [])
    spec.register_vocabulary(_vocabulary(source, shape["vocab_size"]))
    spec.validate()
    spec.optimize("int8")
    target.mkdir(parents=True, exist_ok=True)
    spec.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        (target / name).write_bytes((source / name).read_bytes())


def _vocabulary(source: Path, size: int) -> list[str]:
    """Older tokenizers leave out the last tokens, which are timestamps 20 ms apart."""
    ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    timestamps = [f"<|{step / 50:.2f}|>" for step in range(size - len(ids))]
    return [*sorted(ids, key=ids.get), *timestamps]


class _Filler:
    def __init__(self, tensors: Any) -> None:
        self._tensors = tensors

    def whisper(self, spec: Any) -> None:
        self._affine(spec.encoder.conv1, "encoder.conv1")
        self._affine(spec.encoder.conv2, "encoder.conv2")
        spec.decoder.embeddings.weight = self._get("decoder.embed_tokens.weight")
        spec.decoder.projection.weight = spec.decoder.embeddings.weight
        for half, name in ((spec.encoder, "encoder"), (spec.decoder, "decoder")):
            half.position_encodings.encodings = self._get(f"{name}.embed_positions.weight")
            self._norm(half.layer_norm, f"{name}.layer_norm")
            for number, layer in enumerate(half.layer):
                self._layer(layer, f"{name}.layers.{number}")

    def _layer(self, spec: Any, name: str) -> None:
        self._attention(spec.self_attention, f"{name}.self_attn", "qkv")
        if name.startswith("decoder"):
            self._attention(spec.attention, f"{name}.encoder_attn", "q", "kv")
        self._affine(spec.ffn.linear_0, f"{name}.fc1")
        self._affine(spec.ffn.linear_1, f"{name}.fc2")
        self._norm(spec.ffn.layer_norm, f"{name}.final_layer_norm")

    def _attention(self, spec: Any, name: str, *groups: str) -> None:
        """Each group of projections becomes one matrix. Keys have no bias."""
        for linear, group in zip(spec.linear, groups, strict=False):
            weights = [self._get(f"{name}.{part}_proj.weight") for part in group]
            none = numpy.zeros(len(weights[0]), "float32")
            biases = [none if p == "k" else self._get(f"{name}.{p}_proj.bias") for p in group]
            linear.weight, linear.bias = numpy.concatenate(weights), numpy.concatenate(biases)
        self._affine(spec.linear[-1], f"{name}.out_proj")
        self._norm(spec.layer_norm, f"{name}_layer_norm")

    def _affine(self, spec: Any, name: str) -> None:
        spec.weight, spec.bias = self._get(f"{name}.weight"), self._get(f"{name}.bias")

    def _norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self._get(f"{name}.weight"), self._get(f"{name}.bias")

    def _get(self, name: str) -> Any:
        return self._tensors.get_tensor(f"model.{name}").astype("float32", copy=False)
