"""A stand-in for the pinned model: the same files and layers, but tiny, and it looks words up."""

import hashlib
import json

import numpy as np
import pytest

from sayso.redaction.people import bert, store

WIDTH = 12
LABELS = {
    0: "[UNK] [CLS] [SEP]",
    3: "ada ann claude django jose julia kowalski lee maria max o okafor neil parser",
    7: "berlin boston charlotte leeds london paris springfield",
}


def tensors(labels):
    yield "bert.embeddings.word_embeddings.weight", np.eye(WIDTH)[labels]
    yield "bert.embeddings.position_embeddings.weight", np.zeros((512, WIDTH))
    yield "bert.embeddings.token_type_embeddings.weight", np.zeros((2, WIDTH))
    yield "classifier.weight", 5 * np.eye(9, WIDTH)
    yield "classifier.bias", np.zeros(9)
    norms = ["bert.embeddings"]
    for layer in (f"bert.encoder.layer.{number}" for number in range(12)):
        outputs = [f"{layer}.attention.output", f"{layer}.output"]
        norms += outputs
        attention = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        for name in [
            *attention,
            *(f"{part}.dense" for part in [*outputs, f"{layer}.intermediate"]),
        ]:
            yield f"{name}.weight", np.zeros((WIDTH, WIDTH))
            yield f"{name}.bias", np.zeros(WIDTH)
    for name in norms:
        yield f"{name}.LayerNorm.weight", np.ones(WIDTH)
        yield f"{name}.LayerNorm.bias", np.zeros(WIDTH)


@pytest.fixture(scope="session")
def model_files():
    vocabulary = {word: label for label, words in LABELS.items() for word in words.split()}
    header, data = {}, b""
    for name, tensor in tensors(list(vocabulary.values())):
        content = tensor.astype("<f4").tobytes()
        offsets = [len(data), len(data) + len(content)]
        header[name] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": offsets}
        data += content
    header = json.dumps(header).encode()
    return {
        store.VOCABULARY.name: "\n".join(vocabulary).encode(),
        store.WEIGHTS.name: len(header).to_bytes(8, "little") + header + data,
    }


@pytest.fixture
def folder(model_files, tmp_path, monkeypatch):
    """Where the stand-in, which is now the pinned model, is looked for. It is not there yet."""
    pinned = [
        store.File(name, len(content), hashlib.sha256(content).hexdigest())
        for name, content in model_files.items()
    ]
    monkeypatch.setattr(store, "FILES", pinned)
    monkeypatch.setenv("SAYSO_PEOPLE_MODEL", str(tmp_path / "model"))
    return tmp_path / "model"


@pytest.fixture
def stand_in(folder, model_files):
    folder.mkdir()
    for name, content in model_files.items():
        (folder / name).write_bytes(content)


@pytest.fixture
def windows_read(monkeypatch):
    """Every window of words that the model has been run on."""
    read, tag = [], bert.Tagger.__call__
    monkeypatch.setattr(
        bert.Tagger, "__call__", lambda self, windows: read.extend(windows) or tag(self, windows)
    )
    return read
