"""Turns a SmolLM2 or SmolLM3 folder of safetensors into a GGUF file, without PyTorch.

Usage: convert.py FOLDER OUT.gguf
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf  # type: ignore[import-not-found, unused-ignore]  # CI does not install it
import numpy as np
from numpy.typing import NDArray

# For each model_type: llama.cpp's architecture, and its name for the way that text is split into words.
FAMILIES = {"llama": (gguf.MODEL_ARCH.LLAMA, "smollm"), "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "llama-bpe")}


def tensors(path: Path) -> Iterator[tuple[str, NDArray[np.uint16]]]:
    """Yields the bits of each bfloat16 tensor. The safetensors package cannot give these to numpy."""
    with path.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(size))
    header.pop("__metadata__", None)
    for name, tensor in header.items():
        if tensor["dtype"] != "BF16":
            sys.exit(f"{name} is {tensor['dtype']}, and only BF16 is supported")
        yield name, np.memmap(path, np.uint16, "r", 8 + size + tensor["data_offsets"][0], tuple(tensor["shape"]))


def interleave(weights: NDArray[np.uint16], heads: int) -> NDArray[np.uint16]:
    """Reorders each head's rows, since llama.cpp rotates neighbouring pairs and Transformers rotates halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_shape(out: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])


def add_vocabulary(out: gguf.GGUFWriter, folder: Path, splitter: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre(splitter)
    out.add_token_list([tokens[number][0] for number in range(len(tokens))])
    out.add_token_types([tokens[number][1] for number in range(len(tokens))])
    out.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(out)


def add_weights(out: gguf.GGUFWriter, folder: Path, config: dict[str, Any], arch: gguf.MODEL_ARCH) -> None:
    names = gguf.get_tensor_name_map(arch, config["num_hidden_layers"])
    for path in sorted(folder.glob("*.safetensors")):
        for name, bits in tensors(path):
            renamed = names.get_name(name, try_suffixes=[".weight"])
            if renamed is None:
                sys.exit(f"llama.cpp has no place for {name}")
            if name.endswith("q_proj.weight"):
                bits = interleave(bits, config["num_attention_heads"])
            if name.endswith("k_proj.weight"):
                bits = interleave(bits, config["num_key_value_heads"])
            if bits.ndim == 1:  # Norms must be float32, of which bfloat16 is the upper half.
                out.add_tensor(renamed, (bits.astype(np.uint32) << 16).view(np.float32))
            else:
                out.add_tensor(renamed, bits, raw_dtype=gguf.GGMLQuantizationType.BF16)


def main(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    arch, splitter = FAMILIES[config["model_type"]]
    out = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[arch])
    add_shape(out, config)
    add_vocabulary(out, folder, splitter)
    add_weights(out, folder, config, arch)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
