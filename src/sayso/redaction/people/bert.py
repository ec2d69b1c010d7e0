"""The pinned BERT tagger, run with NumPy.

Its makers publish weights for PyTorch only, which is many times the size of NumPy to install.
"""

import json
import mmap
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, models, normalizers

from sayso.redaction.builtin.exiting import unless_exiting
from sayso.redaction.people import store
from sayso.redaction.people.scores import Score
from sayso.redaction.people.words import MAX_PIECES, Window

Matrix = NDArray[np.float32]

# From the config.json of the pinned revision.
_LAYERS, _HEADS = 12, 12
_PERSON, _PLACE, _NOTHING = [3, 4], [7, 8], 0


class Tagger:
    def __init__(self, folder: Path) -> None:
        self._weights = _mapped(folder / store.WEIGHTS.name)
        vocabulary = models.WordPiece.from_file(str(folder / store.VOCABULARY.name))
        self._tokenizer = Tokenizer(vocabulary)
        self._tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
        ids: dict[str, int] = self._tokenizer.get_vocab()
        self._first, self._last, self._unknown = ids["[CLS]"], ids["[SEP]"], ids["[UNK]"]

    def __call__(self, windows: Sequence[Window]) -> list[list[Score]]:
        """A score for each word. Windows are laid end to end, and none can see another."""
        pieces = [[[self._first], *map(self._pieces, window), [self._last]] for window in windows]
        rows = [list(chain.from_iterable(words)) for words in pieces]
        bounds = list(pairwise(accumulate(map(len, rows), initial=0)))
        state = self._embed(rows)
        for number in range(_LAYERS):
            state = unless_exiting(self._layer, (state, bounds, f"bert.encoder.layer.{number}"))
        chances = _softmax(unless_exiting(self._classify, state))
        person, place = (chances[:, labels].sum(axis=1) for labels in (_PERSON, _PLACE))
        percents = np.stack([person, place, 1 - chances[:, _NOTHING]], axis=1) * 100
        scores = [Score(*row) for row in percents.round().astype(int).tolist()]
        # It was trained to put a word's tag on the word's first piece.
        return [
            [scores[start + at] for at in accumulate(map(len, words[:-2]))]
            for words, (start, _) in zip(pieces, bounds, strict=True)
        ]

    def _pieces(self, word: str) -> list[int]:
        return self._tokenizer.encode(word).ids[:MAX_PIECES] or [self._unknown]

    def _embed(self, rows: list[list[int]]) -> Matrix:
        words, positions, types = (
            self._weights[f"bert.embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        state = np.concatenate([words[row] + positions[: len(row)] + types[0] for row in rows])
        return self._normalize(state, "bert.embeddings")

    def _layer(self, given: tuple[Matrix, list[tuple[int, int]], str]) -> Matrix:
        state, bounds, name = given
        query, key, value = (
            self._linear(state, f"{name}.attention.self.{part}")
            .reshape(len(state), _HEADS, -1)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        query *= query.shape[-1] ** -0.5
        mixed = np.empty_like(state)
        for start, end in bounds:
            attention = _softmax(query[:, start:end] @ key[:, start:end].swapaxes(1, 2))
            heads = attention @ value[:, start:end]
            mixed[start:end] = heads.swapaxes(0, 1).reshape(end - start, -1)
        state = self._output(mixed, state, f"{name}.attention.output")
        wide = _gelu(self._linear(state, f"{name}.intermediate.dense"))
        return self._output(wide, state, f"{name}.output")

    def _classify(self, state: Matrix) -> Matrix:
        return self._linear(state, "classifier")

    def _output(self, state: Matrix, residual: Matrix, name: str) -> Matrix:
        return self._normalize(self._linear(state, f"{name}.dense") + residual, name)

    def _linear(self, state: Matrix, name: str) -> Matrix:
        result = state @ self._weights[f"{name}.weight"].T
        result += self._weights[f"{name}.bias"]
        return result

    def _normalize(self, state: Matrix, name: str) -> Matrix:
        state -= state.mean(axis=1, keepdims=True)
        state /= np.sqrt(np.square(state).mean(axis=1, keepdims=True) + 1e-12)
        state *= self._weights[f"{name}.LayerNorm.weight"]
        state += self._weights[f"{name}.LayerNorm.bias"]
        return state


def _mapped(path: Path) -> dict[str, Matrix]:
    """The tensors of a safetensors file. Its library would copy them into each process."""
    with path.open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    data = 8 + int.from_bytes(content[:8], "little")
    tensors = {}
    for name, entry in json.loads(content[8:data]).items():
        if entry.get("dtype") == "F32":
            start = data + entry["data_offsets"][0]
            tensors[name] = np.ndarray(entry["shape"], "<f4", content, start)
    return tensors


def _softmax(values: Matrix) -> Matrix:
    values -= values.max(axis=-1, keepdims=True)
    # Any lower, and the result is subnormal, which processors multiply very slowly.
    np.exp(np.maximum(values, -50, out=values), out=values)
    values /= values.sum(axis=-1, keepdims=True)
    return values


def _gelu(values: Matrix) -> Matrix:
    """The usual approximation, since NumPy has no error function."""
    gate = np.square(values)
    gate *= 0.0356774081
    gate += 0.7978845608
    gate *= values
    np.tanh(gate, out=gate)
    gate += 1
    gate *= values
    gate *= 0.5
    return gate
