"""`python fixtures.py DIRECTORY` writes golden values and gradients of the event models, in double precision."""

from __future__ import annotations

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from baselines import WAIT_UNIT, FullyNn, Thp
from safetensors.torch import save_file
from torch import Tensor, nn
from vaetpp import Scale, Vaetpp, batch

SPARSITY = 0.01
INTERVAL_COUNT = 3


def generate_sequences(type_count: int, lengths: list[int], seed: int) -> tuple[list[dict[str, Any]], Scale]:
    """Also seeds PyTorch. The first sequence starts and ends with an event."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    sequences: list[dict[str, Any]] = [
        {"times": np.sort(rng.uniform(0, 10, length)), "types": rng.integers(type_count, size=length), "end": 10.0}
        for length in lengths
    ]
    sequences[0] |= {"end": float(sequences[0]["times"][-1]), "first": type_count - 1}
    return sequences, Scale.of(sequences, type_count, 10.0, INTERVAL_COUNT)


def save_fixture(stem: Path, model: nn.Module, tensors: dict[str, Tensor], case: dict[str, Any]) -> None:
    for key, value in model.named_parameters():
        assert value.grad is not None
        tensors |= {f"weight.{key}": value, f"gradient.{key}": value.grad}
    save_file(
        {key: value.detach().float().contiguous() for key, value in tensors.items()}, stem.with_suffix(".safetensors")
    )
    stem.with_suffix(".json").write_text(json.dumps(case, default=np.ndarray.tolist))


def write_baseline_fixture(directory: Path, variant: str, type_count: int, hidden: int, lengths: list[int]) -> None:
    sequences, scale = generate_sequences(type_count, lengths, hidden)
    model = {"fullynn": FullyNn, "thp": Thp}[variant](scale, hidden).double()
    log_likelihoods = torch.stack([model.compute_log_likelihood(sequence) for sequence in sequences])
    (-log_likelihoods.sum()).backward()
    case = asdict(scale) | {"variant": variant, "hidden": hidden, "wait_unit": WAIT_UNIT, "sequences": sequences}
    save_fixture(directory / f"events-{variant}-{hidden}", model, {"log_likelihood": log_likelihoods}, case)


def write_vaetpp_fixture(directory: Path) -> None:
    """Five types share three features of the fired type."""
    type_count, hidden, components = 5, 32, 4
    sequences, scale = generate_sequences(type_count, [19, 26, 0], hidden)
    model = Vaetpp(scale, hidden, components, max_fired_type_width=3)
    nn.init.normal_(model.edge_bias)
    noise = torch.logit(torch.rand(len(sequences), INTERVAL_COUNT, type_count, type_count), eps=1e-6).double()
    model, data = model.double(), batch(sequences, scale, torch.float64)
    loss = model.loss(data, SPARSITY, noise)
    loss.backward()
    tensors = {"noise": noise, "loss": loss[None], "held_out": model.forecast(data)[0]} | model.terms(data, noise)
    tensors |= dict(zip(("prior", "posterior"), model.encode(model.embed_nodes(data), data)))
    tensors |= dict(zip(("strength", "evidence"), model.influence(data)))
    case = asdict(scale) | {
        "hidden": hidden,
        "encoder": model.encoder_size,
        "fired_type_width": model.fired_type_width,
        "components": components,
        "own_clocks": False,
        "sparsity": SPARSITY,
        "sequences": sequences,
    }
    save_fixture(directory / "events-fired-types", model, tensors, case)


if __name__ == "__main__":
    output_directory = Path(sys.argv[1])
    write_vaetpp_fixture(output_directory)
    for model_name in ("fullynn", "thp"):
        write_baseline_fixture(output_directory, model_name, 3, 16, [9, 140, 0, 1])
        write_baseline_fixture(output_directory, model_name, 7, 5, [33, 5])
