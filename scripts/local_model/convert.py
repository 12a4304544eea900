"""convert.py REPOSITORY FILE: a SmolLM2 checkpoint as 8-bit GGUF.

llama.cpp's own converter needs torch, and conda-forge's build leaves it out.
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 - teaches numpy the checkpoint's bfloat16
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import safe_open

FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
EIGHT_BIT = gguf.GGMLQuantizationType.Q8_0


def convert(checkpoint: Path, target: Path) -> None:
    config = json.loads((checkpoint / "config.json").read_bytes())
    unfinished = target.with_suffix(".part")
    writer = gguf.GGUFWriter(unfinished, arch="llama")
    describe_network(writer, config)
    describe_tokenizer(writer, checkpoint)
    add_weights(writer, checkpoint / "model.safetensors", config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.replace(target)


def describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    setters = {
        "num_hidden_layers": writer.add_block_count,
        "hidden_size": writer.add_embedding_length,
        "intermediate_size": writer.add_feed_forward_length,
        "num_attention_heads": writer.add_head_count,
        "num_key_value_heads": writer.add_head_count_kv,
        "max_position_embeddings": writer.add_context_length,
        "rms_norm_eps": writer.add_layer_norm_rms_eps,
        "rope_theta": writer.add_rope_freq_base,
    }
    for key, setter in setters.items():
        setter(config[key])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)


def describe_tokenizer(writer: gguf.GGUFWriter, checkpoint: Path) -> None:
    tokenizer = json.loads((checkpoint / "tokenizer.json").read_bytes())
    by_id = {number: text for text, number in tokenizer["model"]["vocab"].items()}
    kinds = dict.fromkeys(range(len(by_id)), gguf.TokenType.NORMAL)
    kinds |= {added["id"]: gguf.TokenType.CONTROL for added in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[number] for number in kinds])
    writer.add_token_types(list(kinds.values()))
    gguf.SpecialVocab(checkpoint, load_merges=True).add_to_gguf(writer, quiet=True)


def add_weights(writer: gguf.GGUFWriter, file: Path, config: dict[str, Any]) -> None:
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    with safe_open(file, framework="numpy") as tensors:
        for key in tensors.offset_keys():
            name = f"{names[key.removesuffix('.weight')]}.weight"
            values = tensors.get_tensor(key).astype(np.float32)
            if name.endswith(("attn_q.weight", "attn_k.weight")):
                values = values[rotary_order(len(values), head_size)]
            if values.ndim == 2:
                writer.add_tensor(name, gguf.quantize(values, EIGHT_BIT), raw_dtype=EIGHT_BIT)
            else:
                writer.add_tensor(name, values)


def rotary_order(rows: int, head_size: int) -> list[int]:
    """The checkpoint rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    half = head_size // 2
    heads = range(0, rows, head_size)
    return [head + row + offset for head in heads for row in range(half) for offset in (0, half)]


if __name__ == "__main__":
    repository, output = sys.argv[1:]
    convert(Path(snapshot_download(repository, allow_patterns=FILES)), Path(output))
