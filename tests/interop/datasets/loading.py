"""`load_dataset("json", ...)` with no options, where keys first come after 10 MiB."""

import json

import pytest

from sayso.inbox import Inbox
from tests.inbox.late_shapes import fill_with_late_shapes
from tests.interop.datasets.chats import exported

# isort: split
from datasets import load_dataset
from datasets.exceptions import DatasetGenerationError


@pytest.fixture(scope="module")
def inbox(tmp_path_factory):
    with Inbox(tmp_path_factory.mktemp("inbox") / "inbox.db") as opened:
        fill_with_late_shapes(opened, 600_000, 20)
        yield opened


@pytest.mark.parametrize("kind", ["jsonl", "kto", "dpo", "sft", "eval"])
def test_it_loads_as_it_was_written_and_would_not_in_order_of_time(inbox, kind, tmp_path):
    options = {"split": "train", "cache_dir": str(tmp_path / "cache")}
    path = exported(inbox, kind, tmp_path)
    written = [json.loads(line) for line in path.read_bytes().splitlines()]
    loaded = load_dataset("json", data_files=str(path), **options)
    assert [{k: got[k] for k in row} for got, row in zip(loaded, written, strict=True)] == written

    by_id = {row["id"]: json.dumps(row) for row in written}
    (tmp_path / "by-time.jsonl").write_text("\n".join(by_id[one.id] for one in inbox.feedback()))
    with pytest.raises(DatasetGenerationError):
        load_dataset("json", data_files=str(tmp_path / "by-time.jsonl"), **options)
