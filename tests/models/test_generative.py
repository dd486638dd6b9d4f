"""Readers that write their answers: two real models, and tiny random ones for the arithmetic."""

import json

import pytest
import torch
import transformers
from tiny import tiny_reader, tiny_tokenizer

import tta_edit
from tta_edit import InputError
from tta_edit.models.cache import ReaderCache
from tta_edit.models.generative import GenerativeReader
from tta_edit.models.opening import open_reader
from tta_edit.models.protocol import Item, Unanswered
from tta_edit.models.reader_settings import ReaderSettings
from tta_edit.training.config import TrainConfig
from tta_edit.training.starting import frozen_readers

CONTEXT = "The mill opened in 1851 and closed in 1930."
WHEN = "When did the mill open?"
TRUE, FALSE = Item(WHEN, CONTEXT, ((19, 23),)), Item(WHEN, CONTEXT, ((38, 42),))
ITEMS = [TRUE, Item("who", "the red mill", ((4, 12), (8, 12))), Item("what", "the town by the river bridge")]
BRIEF = {"prompt": "{context} {question}", "longest_reply": 5, "precision": "fp32", "abstain": "never"}
CHAT = "<s>{{ messages[0].content }}</s>{% if add_generation_prompt %}<mask>{% endif %}"


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    found = {}
    for sort in ("seq2seq", "chat", "plain"):
        tokenizer, found[sort] = tiny_tokenizer("roberta"), tmp_path_factory.mktemp(sort)
        tokenizer.chat_template = CHAT if sort == "chat" else None
        shared = {"vocab_size": len(tokenizer), "pad_token_id": 1, "eos_token_id": 2, "bos_token_id": 0}
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            if sort == "seq2seq":
                size = {"d_model": 16, "d_ff": 16, "d_kv": 8, "num_layers": 1, "num_heads": 2}
                # It repeats its first token, so that must be a letter.
                config = transformers.T5Config(**size, **shared, decoder_start_token_id=80)
                model = transformers.T5ForConditionalGeneration(config)
            else:
                size = {"n_embd": 16, "n_layer": 1, "n_head": 2, "n_positions": 96, "initializer_range": 0.5}
                model = transformers.GPT2LMHeadModel(transformers.GPT2Config(**size, **shared))
        model.generation_config.update(do_sample=True, temperature=5.0, repetition_penalty=9.0)
        model.save_pretrained(found[sort])
        tokenizer.save_pretrained(found[sort])
    return found


def opened(folder, **settings):
    return open_reader(folder, ReaderSettings(**BRIEF | settings))


def test_flan_t5_answers_declines_and_prefers_the_truth():
    reader = open_reader("google/flan-t5-small")
    assert isinstance(reader, GenerativeReader) and reader.can_abstain
    true, false, none = reader.read([TRUE, FALSE, Item("Who won the race?", CONTEXT)])
    assert (true.text, none.text) == ("1851", "unanswerable")
    assert true.loss + 1 < false.loss


def test_a_chat_model_is_credited_for_a_wordy_answer():
    row = {"context": CONTEXT, "question": WHEN, "answer": "1851"}
    result = tta_edit.evaluate(
        [row], "HuggingFaceTB/SmolLM2-135M-Instruct", abstain="never", longest_reply=12
    )
    assert result.scores[0]["overall"]["clean"]["contains"].mean == 100


@pytest.mark.parametrize("sort", ["seq2seq", "chat", "plain"])
def test_a_batch_reads_greedily_as_each_item_does_alone(sort, folders):
    reader = opened(folders[sort])
    together, alone = reader.read(ITEMS), [reader.read([item])[0] for item in ITEMS]
    assert [one.text for one in together] == [one.text for one in alone]
    assert [one.loss for one in together] == pytest.approx([one.loss for one in alone], abs=1e-3)
    assert reader.read([TRUE._replace(with_loss=False)])[0].loss is None
    assert opened(folders[sort], precision="bf16").read([TRUE])[0].loss == pytest.approx(alone[0].loss, 0.1)


def test_the_loss_is_the_models_own_for_the_likeliest_gold(folders):
    reader = opened(folders["chat"])
    asked = reader.tokenizer.encode("<s>the red mill who</s><mask>", add_special_tokens=False)
    losses = []
    for gold in ("red mill", "mill"):
        answer = reader.tokenizer.encode(gold, add_special_tokens=False)
        labels = torch.tensor([[-100] * len(asked) + answer])
        losses.append(reader.model(torch.tensor([asked + answer]), labels=labels).loss.item() * len(answer))
    assert reader.losses([ITEMS[1]]) == pytest.approx([min(losses)], abs=1e-3)


def scripted(folder, replies, **settings):
    """The real model and its `generate`, steered to write the given reply to each question."""
    reader = opened(folder, **settings)
    steps = {}

    def steer(_, args, inputs, output):
        if inputs["input_ids"].shape[1] > 1:
            prompts = reader.tokenizer.batch_decode(inputs["input_ids"])
            own = (next(reply for asked, reply in replies.items() if asked in x) for x in prompts)
            steps["left"] = [iter(reader.tokenizer.encode(x, add_special_tokens=False)) for x in own]
        for logits, tokens in zip(output.logits, steps["left"], strict=True):
            logits[-1, next(tokens, reader.tokenizer.eos_token_id)] = 1e4

    reader.model.register_forward_hook(steer, with_kwargs=True)
    return reader


def outcomes(reader, questions):
    rows = [{"id": x, "context": "the red mill", "question": x, "answer": "mill"} for x in questions]
    result = tta_edit.evaluate(rows, reader)
    failed = {name: one.reason for one in result.left_out for name in one.ids}
    return {row["id"]: row["answer"] for row in result.rows()}, failed, result.cut_short


def test_a_reply_counts_only_if_it_has_content_outside_its_thoughts(folders):
    replies = {
        "who": "<think>x</think>mill",
        "what": "<think>" + " the" * 30,
        "when": "",
        "which": " mill" * 30,
    }
    answers, failed, cut = outcomes(scripted(folders["chat"], replies, longest_reply=24), replies)
    assert answers == {"who": "mill", "which": " ".join(["mill"] * 24)} and cut == [1]
    assert "while it thought" in failed["what"] and "no content" in failed["when"]


def test_a_thought_that_the_template_opens_must_be_closed_by_its_special_token(folders, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folders["chat"])
    tokenizer.add_tokens(["[THINK]", "[/THINK]"], special_tokens=True)
    tokenizer.chat_template = CHAT.replace("<mask>", "[THINK]")
    model = transformers.AutoModelForCausalLM.from_pretrained(folders["chat"])
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path)
    replies = {"who": " town[/THINK] mill<mask>", "what": " mill" * 9}
    answers, failed, _ = outcomes(scripted(tmp_path, replies), replies)
    assert answers == {"who": "mill"} and "while it thought" in failed["what"]


@pytest.mark.parametrize("forced", [0, None])
def test_barts_loss_is_on_what_it_writes_after_its_two_opening_tokens(forced, tmp_path):
    tokenizer = tiny_tokenizer("roberta")
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 16}
    size = {f"{side}_{name}": value for side in ("encoder", "decoder") for name, value in sizes.items()}
    config = transformers.BartConfig(vocab_size=len(tokenizer), d_model=16, init_std=0.5, **size)
    model = transformers.BartForConditionalGeneration(config).eval()
    model.generation_config.forced_bos_token_id = forced
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path)
    labels = torch.tensor([tokenizer.encode("red mill")])
    logits = model(torch.tensor([tokenizer.encode("the red mill who")]), labels=labels).logits
    expected = torch.nn.functional.cross_entropy(logits[0, 1:-1], labels[0, 1:-1], reduction="sum").item()
    losses = opened(tmp_path, longest_reply=9).losses([Item("who", "the red mill", ((4, 12),)), TRUE])
    assert losses[0] == pytest.approx(expected, abs=1e-3)


def test_a_layer_that_transformers_keeps_in_fp32_stays_so(folders, monkeypatch):
    monkeypatch.setattr(transformers.T5ForConditionalGeneration, "_keep_in_fp32_modules_strict", ["wo"])
    fast = opened(folders["seq2seq"], precision="bf16")
    layer = fast.model.encoder.block[0].layer[1].DenseReluDense
    assert (layer.wi.weight.dtype, layer.wo.weight.dtype) == (torch.bfloat16, torch.float32)
    assert fast.fingerprint == opened(folders["seq2seq"]).fingerprint


@pytest.mark.parametrize("sort", ["seq2seq", "chat"])
def test_logits_that_are_not_finite_are_an_error(sort, folders):
    reader = opened(folders[sort])
    reader.model.lm_head.weight[7] = torch.nan
    for call in (reader.read, reader.losses):
        with pytest.raises(InputError, match="not finite"):
            call([TRUE._replace(with_loss=False)])


def test_a_marker_in_the_context_is_text(folders):
    reader = opened(folders["chat"])
    (tokens,) = reader._encoded([Item("who", "the </s> mill")], reader.prompt)
    assert tokens.count(reader.tokenizer.eos_token_id) == 1


def test_a_context_that_does_not_fit_is_named_and_never_cut(folders):
    long = "the mill " + "by the river " * 40
    with pytest.raises(Unanswered, match="room of 91 tokens"):
        opened(folders["chat"]).read([Item("who", long)])
    rows = [{"id": x[:12], "context": x, "question": "what", "answer": "mill"} for x in (long, "the mill")]
    result = tta_edit.evaluate(rows, [folders["seq2seq"], folders["chat"]], **BRIEF)
    assert [(x.reader, x.ids) for x in result.left_out] == [(str(folders["chat"]), ["the mill by "])]
    assert [scores["overall"]["clean"]["f1"].n for scores in result.scores] == [1, 1]
    assert repr(result).startswith("Left out 1 question")


def test_a_prompt_comes_from_a_file_as_editors_save_it(folders, tmp_path):
    (tmp_path / "prompt.txt").write_bytes(b'\xef\xbb\xbf{"a": 1} {context}\r\n{question}\r\n')
    reader = opened(folders["chat"], prompt=str(tmp_path / "prompt.txt"))
    (tokens,) = reader._encoded([Item("who", "{question}")], reader.prompt)
    assert reader.tokenizer.decode(tokens) == '<s>{"a": 1} {question}\nwho</s><mask>'
    assert reader.cache_key != opened(folders["chat"]).cache_key
    with pytest.raises(InputError, match="must hold"):
        opened(folders["chat"], prompt="Answer {question}")


def test_it_is_a_frozen_team_reader_that_writes_nothing(folders, tmp_path, monkeypatch):
    names = (str(tiny_reader(tmp_path / "reader")), str(folders["seq2seq"]))
    config = TrainConfig(reader=names, reading=ReaderSettings(**BRIEF))
    _, reader = frozen_readers(config, torch.device("cpu"))
    expected = [one.loss for one in reader.read(ITEMS)]
    monkeypatch.setattr(reader.model, "generate", lambda **_: pytest.fail("it wrote an answer"))
    assert list(ReaderCache(tmp_path / "cache").losses(reader, ITEMS)) == pytest.approx(expected)


def test_training_one_is_refused(folders, tmp_path):
    (tmp_path / "data.jsonl").write_text(json.dumps({"context": CONTEXT, "question": WHEN, "answer": "1851"}))
    with pytest.raises(InputError, match="is generative"):
        tta_edit.finetune(tmp_path / "data.jsonl", folders["seq2seq"], tmp_path / "out")
