"""The built-in encoder in PyTorch, where it can learn. `composition.encoder.Network` is its twin in NumPy."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from w2s_helpers.composition.encoder import DESIGNS, FORMAT
from w2s_helpers.machine.jobs import progress

DESIGN = DESIGNS[FORMAT]
WIDTH, OUTPUTS = 128, 320
BATCH = 256  # sentences
ROW_RATE, WEIGHT_RATE, SHARED_RATE, NETWORK_RATE = 0.0015, 0.01, 0.0003, 0.002
ROLE_LOSS = 0.35  # beside one minus the cosine with the teachers
COMMON = 5000  # a rarer word's row learns its meaning alone, and is not bent to suit the network
WARM_UP = 100  # steps


class Lessons(NamedTuple):
    ids: np.ndarray  # the row of each token
    bounds: np.ndarray  # sentence `i` is `ids[bounds[i] : bounds[i + 1]]`
    meanings: np.ndarray  # a unit vector for each of the first sentences; the others teach only roles
    roles: np.ndarray  # a row for each token


class Student(nn.Module):
    """It starts as the weighted sum of its rows: every gate is at 1, and the correction is 0."""

    SOURCE = Path(__file__)

    def __init__(self, rows: np.ndarray, weights: np.ndarray):
        super().__init__()
        size = rows.shape[1]
        self.rows = nn.Embedding.from_pretrained(torch.tensor(rows, dtype=torch.float32), freeze=False, sparse=True)
        log_weights = torch.tensor(np.log(weights)[:, None], dtype=torch.float32)
        self.log_weights = nn.Embedding.from_pretrained(log_weights, freeze=False, sparse=True)
        self.shared = nn.Parameter(torch.zeros(size, size))  # through it, even a word that is in no lesson learns
        self.entry = nn.Parameter(torch.randn(size, WIDTH))
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in DESIGN.spacings)
        self.exit = nn.Linear(WIDTH, OUTPUTS)
        self.exit.weight.data[: 1 + len(DESIGN.roles)] = 0
        self.correction = nn.Parameter(torch.zeros(OUTPUTS, size))
        of_words = [(self.rows.weight, ROW_RATE), (self.log_weights.weight, WEIGHT_RATE)]
        of_network = [([*self.layers.parameters(), *self.exit.parameters()], NETWORK_RATE)]
        of_network += [([self.entry], 10 * NETWORK_RATE), ([self.correction], NETWORK_RATE / 50)]
        of_network += [([self.shared], SHARED_RATE)]
        self.optimisers = (
            torch.optim.SparseAdam([{"params": [each], "peak": rate} for each, rate in of_words]),
            torch.optim.AdamW([{"params": each, "peak": rate} for each, rate in of_network], weight_decay=0.02),
        )
        self.steps = 0

    def _directions(self, rows):
        return functional.normalize(rows + rows @ self.shared)

    def forward(self, ids, passage, sentences):
        """The sum for each sentence, and the roles of each token."""
        distinct, which = ids.unique(return_inverse=True)
        directions = self._directions(self.rows(distinct))
        entering = torch.where(distinct[:, None] < COMMON, directions, directions.detach())
        states = (entering @ self.entry).index_select(0, which)
        for layer, spacing in zip(self.layers, DESIGN.spacings, strict=True):
            together = (passage[spacing:] == passage[:-spacing])[:, None]
            left = functional.pad(states[:-spacing] * together, (0, 0, spacing, 0))
            right = functional.pad(states[spacing:] * together, (0, 0, 0, spacing))
            states = states + layer(torch.cat([left, states, right], dim=1)).relu()
        outputs = self.exit(states)
        gates, roles = outputs[:, : 1 + len(DESIGN.roles)].tanh().split([1, len(DESIGN.roles)], dim=1)
        rows = (directions * self.log_weights(distinct).exp()).index_select(0, which) * (1 + gates)
        sums = rows.new_zeros(sentences, rows.shape[1]).index_add(0, passage, rows)
        features = rows.new_zeros(sentences, OUTPUTS).index_add(0, passage, outputs.relu())
        return sums + features @ self.correction, roles

    def learn(self, lessons: Lessons, order: np.ndarray, first_rate: float, last_rate: float) -> None:
        """One pass over the sentences in `order`, while the learning rate falls in a straight line."""
        batches = np.array_split(order, len(order) // BATCH)
        losses = []
        for batch, rate in zip(
            progress("Learning", batches), np.linspace(first_rate, last_rate, len(batches)), strict=True
        ):
            lengths = np.diff(lessons.bounds)[batch]
            places = np.arange(lengths.sum()) + np.repeat(lessons.bounds[batch + 1] - np.cumsum(lengths), lengths)
            passage = torch.from_numpy(np.repeat(np.arange(len(batch)), lengths))
            sums, roles = self(torch.from_numpy(lessons.ids[places]), passage, len(batch))
            is_taught = batch < len(lessons.meanings)
            wanted = torch.from_numpy(lessons.meanings[batch[is_taught]])
            of_meaning = 1 - functional.cosine_similarity(sums[torch.from_numpy(is_taught)], wanted).mean()
            of_roles = (roles - torch.from_numpy(lessons.roles[places])).square().sum(dim=1).mean()
            (of_meaning + ROLE_LOSS * of_roles).backward()
            self._step(rate)
            losses.append((of_meaning.item(), of_roles.item()))
        print("Loss of meaning {:.4f}, of roles {:.4f}".format(*np.mean(losses[-200:], axis=0)), flush=True)

    def _step(self, rate: float) -> None:
        self.steps += 1
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = float(group["peak"] * rate * min(self.steps / WARM_UP, 1))
            optimiser.step()
            optimiser.zero_grad()

    def checkpoint(self) -> dict:
        return {
            "model": self.state_dict(),
            "optimisers": [each.state_dict() for each in self.optimisers],
            "steps": self.steps,
        }

    def resume(self, checkpoint: dict) -> None:
        self.load_state_dict(checkpoint["model"])
        for optimiser, state in zip(self.optimisers, checkpoint["optimisers"], strict=True):
            optimiser.load_state_dict(state)
        self.steps = checkpoint["steps"]

    @torch.no_grad()
    def table(self) -> np.ndarray:
        """A row's length is the word's weight."""
        return (self._directions(self.rows.weight) * self.log_weights.weight.exp()).numpy()

    @torch.no_grad()
    def network(self) -> dict[str, np.ndarray]:
        arrays = {
            "entry": self.entry,
            "weights": torch.stack([layer.weight.T for layer in self.layers]),
            "biases": torch.stack([layer.bias for layer in self.layers]),
            "exit": self.exit.weight.T,
            "exit_bias": self.exit.bias,
            "correction": self.correction,
        }
        return {name: values.contiguous().numpy().copy() for name, values in arrays.items()}
