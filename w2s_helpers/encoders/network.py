"""The small network of the built-in encoder, which reads each word among its neighbours.

The tokens of many passages stand in one array, a row each. `passage` gives the number of the passage that each is in.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

SPACINGS = 1, 2, 4, 1  # one for each layer, so a word sees eight to either side


class Layer(NamedTuple):
    """From the states of three words, side by side, to a change in the state of the middle one."""

    weights: np.ndarray
    bias: np.ndarray
    spacing: int  # how far away the other two words are


class Reading(NamedTuple):
    """What the network makes of each token."""

    gates: np.ndarray  # between 0 and 2: how much of its row goes into the sum
    roles: np.ndarray  # near 1 for a doer, and near -1 for an undergoer
    features: np.ndarray  # their sum, times `Network.correction`, is added to the sum of the rows


@dataclass(frozen=True)
class Network:
    entry: np.ndarray  # from the direction of a word's row to its first state
    layers: list[Layer]
    exit: np.ndarray  # from the last state to the gate, the role and the features
    exit_bias: np.ndarray
    correction: np.ndarray

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Network":
        named = {name: np.asarray(values, np.float32) for name, values in arrays.items()}
        layers = map(Layer, named["weights"], named["biases"], SPACINGS)
        return cls(named["entry"], list(layers), named["exit"], named["exit_bias"], named["correction"])

    def states(self, first_states: np.ndarray, passage: np.ndarray) -> np.ndarray:
        """Each token's state after the last layer."""
        states = first_states
        for layer in self.layers:
            change = with_neighbours(states, passage, layer.spacing) @ layer.weights
            change += layer.bias
            states = states + np.maximum(change, 0, out=change)
        return states

    def read(self, first_states: np.ndarray, passage: np.ndarray) -> Reading:
        outputs = self.states(first_states, passage) @ self.exit
        outputs += self.exit_bias
        gates = 1 + np.tanh(outputs[:, 0])
        roles = np.tanh(outputs[:, 1])
        return Reading(gates, roles, np.maximum(outputs, 0, out=outputs))


def with_neighbours(states: np.ndarray, passage: np.ndarray, spacing: int) -> np.ndarray:
    """Each state between those to its left and right. Past the end of a passage there are zeros."""
    three = np.zeros((len(states), 3, states.shape[1]), np.float32)
    three[spacing:, 0] = states[:-spacing]
    three[:, 1] = states
    three[:-spacing, 2] = states[spacing:]
    apart = np.flatnonzero(passage[spacing:] != passage[:-spacing])
    three[apart + spacing, 0] = 0
    three[apart, 2] = 0
    return three.reshape(len(states), -1)
