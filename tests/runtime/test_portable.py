"""Files as transformers 5 writes them. `make test-oldest` opens them under 4."""

import json

import pytest
import transformers
from tiny import tiny_reader, tiny_tokenizer

from tta_edit import InputError
from tta_edit.models.reader import Item, Reader
from tta_edit.runtime.layers import IS_TRANSFORMERS_4, save_tokenizer
from tta_edit.runtime.loading import load_pretrained


def change(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def test_distilbert_reads_with_the_tokenizer_of_bert(tmp_path):
    tokenizer = tiny_tokenizer("bert")
    config = transformers.DistilBertConfig(
        vocab_size=len(tokenizer), n_layers=1, n_heads=2, dim=8, hidden_dim=8
    )
    transformers.DistilBertForQuestionAnswering(config).save_pretrained(tmp_path / "given")
    tokenizer.save_pretrained(tmp_path / "given")
    reader = Reader(tmp_path / "given")
    assert len(reader.read([Item("when", "the mill opened")])) == 1
    save_tokenizer(reader.tokenizer, tmp_path / "saved")
    assert "token_type_ids" not in load_pretrained(transformers.AutoTokenizer, tmp_path / "saved")("the mill")


def test_a_tokenizer_is_saved_in_words_that_both_versions_read(tmp_path):
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tiny_tokenizer("roberta").backend_tokenizer, additional_special_tokens=["<eop>"]
    )
    save_tokenizer(tokenizer, tmp_path)
    config = json.loads((tmp_path / "tokenizer_config.json").read_text())
    assert config["tokenizer_class"] == "PreTrainedTokenizerFast" and not config.get("extra_special_tokens")
    opened = load_pretrained(transformers.AutoTokenizer, tmp_path)
    assert "<eop>" in opened.all_special_tokens
    assert opened("the mill<eop>") == tokenizer("the mill<eop>")


@pytest.mark.skipif(not IS_TRANSFORMERS_4, reason="transformers 5 reads these")
@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("config.json", {"rope_parameters": {"rope_type": "default", "rope_theta": 100000}}),
        ("tokenizer_config.json", {"extra_special_tokens": ["<eop>"]}),
        ("tokenizer_config.json", {"tokenizer_class": "TokenizersBackend"}),
    ],
)
def test_what_version_4_cannot_read_asks_for_an_upgrade(file, settings, tmp_path):
    change(tiny_reader(tmp_path) / file, **settings)
    with pytest.raises(InputError, match=r"^cannot load model [^\n]*upgrade transformers[^\n]*$") as caught:
        Reader(tmp_path)
    assert "protobuf" not in str(caught.value)
