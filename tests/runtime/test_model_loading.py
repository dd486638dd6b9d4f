import json
import socket

import pytest
import torch
from tiny import tiny_encoder
from transformers import AutoModel, AutoTokenizer

from tta_edit import InputError
from tta_edit.adversary.config import DEFAULT_ENCODER
from tta_edit.runtime.devices import pick_device
from tta_edit.runtime.loading import load_pretrained


@pytest.fixture
def folder(tmp_path):
    return tiny_encoder(tmp_path / "model")


def test_a_missing_model_is_one_line(tmp_path):
    with pytest.raises(InputError, match=r"^cannot load model '.*absent': no such folder[^\n]*$"):
        load_pretrained(AutoModel, tmp_path / "absent")


def test_damaged_weights_are_one_line(folder):
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match=r"^cannot load model [^\n]*$"):
        load_pretrained(AutoModel, folder)


def test_a_tokenizer_is_never_made_up_from_the_config(folder):
    for file in [*folder.glob("tokenizer*"), *folder.glob("vocab*")]:
        file.unlink()
    with pytest.raises(InputError, match="tokenizer files are missing"):
        load_pretrained(AutoTokenizer, folder)


def test_a_models_own_code_is_not_run(folder, tmp_path):
    (folder / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "custom.Config", "AutoModel": "custom.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "custom", "auto_map": classes}))
    with pytest.raises(InputError, match="custom code"):
        load_pretrained(AutoModel, folder)
    assert not (tmp_path / "ran").exists()


def test_a_cached_model_loads_quietly_without_the_network(monkeypatch, capfd):
    for auto_class in (AutoTokenizer, AutoModel):
        load_pretrained(auto_class, DEFAULT_ENCODER)
    capfd.readouterr()
    for call in ("connect", "send"):
        monkeypatch.setattr(socket.socket, call, lambda *_: pytest.fail("it used the network"))
    state = torch.get_rng_state()
    assert load_pretrained(AutoTokenizer, DEFAULT_ENCODER).tokenize("mill") == ["mill"]
    assert load_pretrained(AutoModel, DEFAULT_ENCODER).config.num_hidden_layers == 6
    assert capfd.readouterr() == ("", "")
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize("name", ["gpu", "cuda:99"])
def test_an_absent_device_is_named(name):
    with pytest.raises(InputError, match=name):
        pick_device(name)
