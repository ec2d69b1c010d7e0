"""The training formats, through `load_dataset`, TRL's trainers and real chat templates."""

import json
import re
from importlib.resources import files

import pytest

from tests.interop.datasets.chats import (
    CHATS,
    TALK,
    WITH_TOOLS,
    A,
    Q,
    S,
    calls,
    exported,
    filled_inbox,
    result,
)

# isort: split
import trl
from datasets import load_dataset
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

# Each with whether its template has a place for tools and their results.
TOKENIZERS = {
    "HuggingFaceTB/SmolLM3-3B": True,
    "ibm-granite/granite-3.3-2b-instruct": True,
    "allenai/OLMo-2-0425-1B-Instruct": False,
}
TRAINERS = {
    "kto": (trl.KTOTrainer, trl.KTOConfig),
    "dpo": (trl.DPOTrainer, trl.DPOConfig),
    "sft": (trl.SFTTrainer, trl.SFTConfig),
}
# The models' own templates, of which TRL ships copies.
TEMPLATES = {
    path.name.removesuffix(".jinja"): path.read_text("utf-8")
    for path in (files("trl") / "chat_templates").iterdir()
    if path.name.endswith(".jinja") and "_training" not in path.name
}
ONE_CALL_AT_A_TIME = ("gptoss", "llama3_1", "llama3_2")
CALL = calls({"city": "OSLO"}) | {"content": ""}


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    """Each format as `datasets` loads it, and the name of each row's chat by its id."""
    folder = tmp_path_factory.mktemp("exports")
    with filled_inbox(folder) as (inbox, names):
        paths = {kind: str(exported(inbox, kind, folder)) for kind in TRAINERS}
    options = {"split": "train", "cache_dir": str(folder / "cache")}
    return {k: load_dataset("json", data_files=p, **options) for k, p in paths.items()}, names


def marked(messages, *, in_calls):
    text = json.dumps([m if in_calls else m.get("content") for m in messages])
    return re.findall(r"\b[A-Z][A-Z0-9]+\b", text)


@pytest.mark.parametrize("kind", TRAINERS)
@pytest.mark.parametrize("name", TOKENIZERS)
def test_trl_prepares_every_row_with_all_its_text_and_trains(loaded, name, kind, tmp_path):
    (rows, names), tokenizer = loaded, AutoTokenizer.from_pretrained(name)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)
    trainer_class, settings = TRAINERS[kind]
    trainer = trainer_class(
        model=LlamaForCausalLM(config),
        **({} if kind == "sft" else {"ref_model": LlamaForCausalLM(config)}),
        args=settings(
            output_dir=str(tmp_path),
            use_cpu=True,
            bf16=False,
            report_to="none",
            save_strategy="no",
            max_steps=1,
            per_device_train_batch_size=2,
            gradient_checkpointing=False,
        ),
        train_dataset=rows[kind],
        processing_class=tokenizer,
    )
    prepared = {names[row["id"]]: row for row in trainer.train_dataset}
    assert prepared.keys() == CHATS.keys()
    for chat, row in prepared.items():
        *prompt, answer = CHATS[chat]
        if chat in WITH_TOOLS and not TOKENIZERS[name]:
            prompt = [message for message in prompt if message["role"] != "tool"]
        text = tokenizer.decode(row["input_ids" if kind == "sft" else "prompt_ids"])
        assert not [word for word in marked(prompt, in_calls=False) if word not in text], chat
        assert "'type':" not in text or chat in WITH_TOOLS, chat  # a list, printed as Python
        assert ("FORECASTS" in text) == (chat in WITH_TOOLS and TOKENIZERS[name]), chat
        if kind != "kto":
            assert "BETTER" in tokenizer.decode(row["input_ids" if kind == "sft" else "chosen_ids"])
        if kind != "sft":
            rated = tokenizer.decode(row["completion_ids" if kind == "kto" else "rejected_ids"])
            assert all(word in rated for word in marked([answer], in_calls=False)), chat
            assert "QUESTION" not in rated, chat
    assert trainer.train().global_step == 1


def renders_whole(tokenizer, template, messages, tools=None):
    options = {"tools": tools, "chat_template": TEMPLATES[template], "tokenize": False}
    try:
        text = tokenizer.apply_chat_template(messages, **options)
    except Exception:  # templates fail in any way that Python can
        return False
    return all(word in text for word in marked(messages, in_calls=True))


@pytest.mark.parametrize(
    ("chats", "at_least"), [(TALK, 100), (WITH_TOOLS, 70)], ids=["talk", "tools"]
)
def test_a_template_that_takes_a_textbook_chat_takes_every_row(loaded, chats, at_least):
    """Others have no place for a system prompt or for tools, or want each text as a list."""
    (rows, names), tokenizer = loaded, AutoTokenizer.from_pretrained(next(iter(TOKENIZERS)))
    tokenizer.bos_token = tokenizer.eos_token  # some templates need one
    textbook = (
        [S, Q, A] if chats is TALK else [S, Q, CALL, result("SUNNY") | {"name": "weather"}, A]
    )
    able = [name for name in TEMPLATES if renders_whole(tokenizer, name, textbook)]
    failing = {
        (names[row["id"]], template)
        for row in rows["kto"]
        for template in able
        if names[row["id"]] in chats
        and not renders_whole(tokenizer, template, row["prompt"] + row["completion"], row["tools"])
    }
    print(f"{len(chats)} chats in {len(able)} of {len(TEMPLATES)} templates")
    assert len(able) >= at_least
    assert failing == {("parallel calls", name) for name in ONE_CALL_AT_A_TIME if chats is not TALK}
