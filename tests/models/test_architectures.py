"""Each family of models serves as the encoder and as a bare reader, or is refused with the reason."""

import math
import sys

import numpy as np
import pytest
import torch
import transformers
from proposing import proposed
from tiny import DEBERTA_V3, SIZE, tiny_reader, tiny_tokenizer

import tta_edit
from tta_edit import InputError, Mutator
from tta_edit.adversary.config import AdversaryConfig
from tta_edit.adversary.encoding import encode
from tta_edit.adversary.judge import shipped_judge
from tta_edit.adversary.network import Adversary
from tta_edit.adversary.storage import load_adversary, load_frozen, save_adversary
from tta_edit.models.reader import Item, Reader
from tta_edit.runtime import devices

TEXT = "The Lindau mill opened in 1851. Farmers bought large amounts of flour there, and quickly sold it."
ROWS = [{"id": "1", "context": TEXT, "question": "When did the mill open?", "answer": "1851"}]
ROBERTA = {**SIZE, "max_position_embeddings": 514}
SEQUENCE_TO_SEQUENCE = {"d_model": 32, "decoder_start_token_id": 0}
#: Each model type, with the tokenizer that it borrows and its configuration.
ENCODERS = {
    "bert": ("bert", SIZE),
    "roberta": ("roberta", ROBERTA),
    "xlm-roberta": ("roberta", ROBERTA),
    "distilbert": ("roberta", {"dim": 32, "hidden_dim": 64, "n_heads": 2, "n_layers": 2}),
    "albert": ("bert", {**SIZE, "embedding_size": 16}),
    "electra": ("bert", {**SIZE, "embedding_size": 16}),
    "mpnet": ("roberta", ROBERTA),
    "deberta": ("deberta", {**SIZE, "relative_attention": True, "pos_att_type": ["c2p", "p2c"]}),
    "deberta-v2": ("deberta", SIZE | DEBERTA_V3),
    "modernbert": ("roberta", SIZE),
    "big_bird": ("bert", SIZE),
    "longformer": ("roberta", {**ROBERTA, "attention_window": 8}),
    "xlnet": ("bert", {"d_model": 32, "d_inner": 64, "n_head": 2, "n_layer": 2}),
}
WITH_DECODERS = {
    "llama": ("roberta", SIZE),
    "gpt2": ("roberta", {"n_embd": 32, "n_head": 2, "n_layer": 2}),
    "t5": ("roberta", {**SEQUENCE_TO_SEQUENCE, "d_ff": 64, "d_kv": 16, "num_heads": 2, "num_layers": 2}),
    "bart": (
        "roberta",
        SEQUENCE_TO_SEQUENCE
        | {
            f"{side}_{size}": value
            for side in ("encoder", "decoder")
            for size, value in {"layers": 2, "attention_heads": 2, "ffn_dim": 64}.items()
        },
    ),
}
FAMILIES = ENCODERS | WITH_DECODERS


def bare_model(folder, family):
    borrowed, settings = FAMILIES[family]
    tokenizer = tiny_tokenizer(borrowed)
    ids = {f"{name}_token_id": getattr(tokenizer, f"{name}_token_id") for name in ("pad", "cls", "sep")}
    ids |= {"bos_token_id": tokenizer.cls_token_id, "eos_token_id": tokenizer.sep_token_id}
    config = transformers.AutoConfig.for_model(family, vocab_size=len(tokenizer), **ids, **settings)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
    # With no class of its own, it is loaded as it was saved, whatever the model's type.
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer.backend_tokenizer,
        model_input_names=["input_ids", "attention_mask", *["token_type_ids"] * (borrowed == "bert")],
        padding_side="left" if family == "xlnet" else "right",
        **tokenizer.special_tokens_map,
    ).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def in_bf16(mutator, monkeypatch):
    """As on hardware that has it. The judge is shared with other tests, so it loads its encoder first."""
    mutator.edit(TEXT, seed=0)
    real = devices.fast_dtype
    for name, module in list(sys.modules.items()):
        if name.startswith("tta_edit.") and vars(module).get("fast_dtype") is real:
            monkeypatch.setattr(module, "fast_dtype", lambda device: torch.bfloat16)


@pytest.mark.parametrize("family", [*ENCODERS, "llama", "bart"])
def test_an_encoder_learns_is_saved_and_edits(family, tmp_path, in_bf16):
    adversary = Adversary(AdversaryConfig(encoder=bare_model(tmp_path / "encoder", family)))
    edits, embed = proposed(TEXT, ["swap", "distractor"])[:20], shipped_judge(torch.device("cpu")).embed
    with devices.mixed_precision(torch.device("cpu")):
        (encoded,) = adversary.encode("A", [TEXT])
    adversary.policy("A", encoded, edits, embed).base.sum().backward()
    torch.optim.Adam(adversary.weights("A").values(), lr=0.1).step()
    save_adversary(adversary, tmp_path / "run")

    trained, frozen = load_adversary(tmp_path / "run"), load_frozen(tmp_path / "run")
    long_text = f"{TEXT} " * 7
    with torch.no_grad():
        states = {team: trained.encode(team, [long_text])[0].states for team in "AB"}
    assert len(states["A"]) > 384 and not torch.allclose(states["A"], states["B"], atol=1e-3)
    for team in "AB":
        merged = encode(frozen.merged_encoder(team), frozen.tokenizer, long_text)
        np.testing.assert_allclose(merged.states, states[team], atol=1e-3)
    assert Mutator(tmp_path / "run", team="A", keep_bias=-1e6, device="cpu").edit(TEXT, seed=0).edits


@pytest.mark.parametrize("family", ["albert", "deberta", "longformer", "xlnet"])
def test_a_whole_run_trains_on_the_oddest_encoders(family, tmp_path, in_bf16):
    """ALBERT's pooler and Longformer's global attention have adapters that get no gradient."""
    readers = [str(tiny_reader(tmp_path / str(seed), seed=seed)) for seed in (0, 1)]
    settings = {"max_steps": 1, "warm_start_steps": 1, "batch_size": 1, "output_dir": str(tmp_path / "run")}
    run = tta_edit.train(ROWS, encoder=bare_model(tmp_path / "encoder", family), readers=readers, **settings)
    assert Mutator(run, keep_bias=-1e6, device="cpu").edit(TEXT, seed=0).edits


@pytest.mark.parametrize(("family", "reason"), [("gpt2", "no linear layers"), ("t5", "has a decoder")])
def test_what_cannot_be_the_encoder_is_refused_in_one_line(family, reason, tmp_path):
    with pytest.raises(InputError, match=rf"^[^\n]*cannot be the encoder[^\n]*{reason}[^\n]*$"):
        Adversary(AdversaryConfig(encoder=bare_model(tmp_path, family)))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_bare_model_is_fine_tuned_into_a_reader(family, tmp_path, in_bf16):
    bare = bare_model(tmp_path / "bare", family)
    with pytest.raises(InputError, match="not trained to answer questions"):
        Reader(bare)
    (loss,) = tta_edit.finetune(ROWS, bare, tmp_path / "reader", max_steps=1, batch_size=1)
    reader = Reader(tmp_path / "reader", device="cpu")
    (reading,) = reader.read([Item(ROWS[0]["question"], TEXT)])
    assert math.isfinite(loss) and math.isfinite(reading.loss)
    body = torch.float32 if family in ("xlnet", "deberta") else torch.bfloat16
    assert {weight.dtype for weight in reader.model.parameters()} == {body, torch.float32}
    if family in ("modernbert", "llama"):
        assert {x.dtype for name, x in reader.model.named_buffers() if "inv_freq" in name} == {torch.float32}


@pytest.mark.parametrize("family", ["gpt2", "t5"])
def test_a_reader_that_can_take_no_adapter_says_so(family, tmp_path):
    bare = bare_model(tmp_path / "bare", family)
    with pytest.raises(InputError, match="--reader-lora-rank 0"):
        tta_edit.finetune(ROWS, bare, tmp_path / "reader", max_steps=1, reader_lora_rank=2)


def test_a_new_head_does_not_excuse_missing_layers(tmp_path):
    bare = bare_model(tmp_path / "bare", "modernbert")
    transformers.AutoConfig.from_pretrained(bare, attention_bias=True).save_pretrained(bare)
    with pytest.raises(InputError, match=r"it has no model\.layers"):
        tta_edit.finetune(ROWS, bare, tmp_path / "reader", max_steps=1)
