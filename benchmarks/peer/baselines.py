"""FullyNN and THP in plain PyTorch."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from vaetpp import FEATURE_COUNT, Scale, batch

WAIT_UNIT = 0.4
SPAN = 128
LAYER_COUNT = 2
QUADRATURE_NODES = 64


class SingleNodeModel(nn.Module):
    """The embedding and the head of a model with one node. It takes one sequence at a time."""

    def __init__(self, scale: Scale, hidden: int) -> None:
        super().__init__()
        self.scale = scale
        self.embed = nn.Linear(FEATURE_COUNT + scale.types, hidden, bias=False)
        self.type_embedding = nn.Parameter(0.3 * torch.randn(1, hidden))
        self.guess = nn.Linear(hidden, scale.types)

    def compute_log_likelihood(self, sequence: dict[str, Any]) -> Tensor:
        merged = sequence | {"types": np.zeros_like(sequence["types"])} | ({"first": 0} if "first" in sequence else {})
        features = batch([merged], replace(self.scale, types=1), torch.float64)["x"][0, :, 0]
        data = batch([sequence], self.scale, torch.float64)
        inputs = self.embed(torch.cat([features, data["fired"][0]], -1)) + self.type_embedding
        times = torch.tensor([0.0, *sequence["times"], sequence["end"]], dtype=torch.float64)
        count = int(data["scored"].sum())
        log_rates, integrals = self.compute_hazards(inputs[:count], times[:count], times.diff()[:count])
        return (data["following"][0, :count] * log_rates).sum() - integrals.sum()

    def compute_hazards(self, inputs: Tensor, times: Tensor, waits: Tensor) -> tuple[Tensor, Tensor]:
        """Each step's log rate per type at the end of its wait, and the integrated rates."""
        raise NotImplementedError


class FullyNn(SingleNodeModel):
    def __init__(self, scale: Scale, hidden: int) -> None:
        super().__init__(scale, hidden)
        self.cell = nn.GRUCell(hidden, hidden)
        self.head = nn.Linear(hidden, hidden)
        self.hazard = nn.ModuleDict(
            {
                "wait": nn.Linear(1, hidden, bias=False),
                "hidden": nn.Linear(hidden, hidden),
                "out": nn.Linear(hidden, 1),
                "skip": nn.Linear(1, 1, bias=False),
            }
        )

    def apply_positive(self, name: str, values: Tensor) -> Tensor:
        layer = self.hazard[name]
        assert isinstance(layer, nn.Linear)
        return F.linear(values, layer.weight.abs(), layer.bias)

    def compute_hazards(self, inputs: Tensor, times: Tensor, waits: Tensor) -> tuple[Tensor, Tensor]:
        steps = [torch.zeros_like(inputs[0])]
        for step_input in inputs:
            steps.append(self.cell(step_input, steps[-1]))
        states, waits = torch.stack(steps[1:]), waits[:, None].requires_grad_()
        log_waits = (waits.log() - self.scale.log_mean) / self.scale.log_std
        first = torch.tanh(self.head(states) + self.apply_positive("wait", log_waits))
        second = torch.tanh(self.apply_positive("hidden", first))
        integrals = F.softplus(self.apply_positive("out", second) + self.apply_positive("skip", log_waits))
        (rates,) = torch.autograd.grad(integrals.sum(), waits, create_graph=True)
        return rates.log() + self.guess(states).log_softmax(-1), integrals


class TransformerLayer(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.head_count = 2 - hidden % 2
        self.project, self.merge = nn.Linear(hidden, 3 * hidden), nn.Linear(hidden, hidden, bias=False)
        self.expand, self.contract = nn.Linear(hidden, 2 * hidden), nn.Linear(2 * hidden, hidden, bias=False)

    def forward(self, states: Tensor) -> Tensor:
        count = len(states)
        queries, keys, values = self.project(states).view(count, 3, self.head_count, -1).permute(1, 2, 0, 3)
        mask = torch.ones(count, count, dtype=torch.bool).tril().triu(1 - SPAN)
        attended = F.scaled_dot_product_attention(queries, keys, values, mask)
        states = states + self.merge(attended.transpose(0, 1).flatten(1))
        return states + self.contract(F.relu(self.expand(states)))


class Thp(SingleNodeModel):
    def __init__(self, scale: Scale, hidden: int) -> None:
        super().__init__(scale, hidden)
        self.layers = nn.Sequential(*(TransformerLayer(hidden) for _ in range(LAYER_COUNT)))
        self.rate = nn.ParameterDict({"slope": torch.randn(scale.types), "log_scale": torch.randn(scale.types)})

    def compute_hazards(self, inputs: Tensor, times: Tensor, waits: Tensor) -> tuple[Tensor, Tensor]:
        channels = torch.arange(inputs.shape[-1], dtype=torch.float64)
        phases = times[:, None] / WAIT_UNIT / 10_000 ** (channels // 2 * 2 / len(channels))
        levels = self.guess(self.layers(inputs + torch.sin(phases + channels % 2 * math.pi / 2)))

        def compute_rates(elapsed: Tensor) -> Tensor:
            arguments = levels + self.rate["slope"] * elapsed[..., None] / WAIT_UNIT
            return self.rate["log_scale"].exp() * F.softplus(arguments) / WAIT_UNIT

        nodes, weights = map(torch.tensor, np.polynomial.legendre.leggauss(QUADRATURE_NODES))
        means = torch.einsum("q,qjk->jk", weights / 2, compute_rates((nodes[:, None] + 1) / 2 * waits))
        return compute_rates(waits).log(), waits[:, None] * means
