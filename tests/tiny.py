"""Tiny random models, saved as ordinary Hugging Face folders."""

import string
import tempfile
from pathlib import Path

import torch
import transformers
from safetensors.torch import load_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

ARCHITECTURES = ("bert", "roberta", "deberta")
COMMON = "the a an of in on at to and or is was were it its by for with from that which who what when where"
WORDS = [
    *COMMON.split(),
    "mill",
    "town",
    "river",
    "bridge",
    "red",
    "blue",
    "loud",
    "opened",
    "built",
    "closed",
    "year",
    "first",
]
CHARACTERS = string.ascii_letters + string.digits + string.punctuation
SIZE = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2, "num_hidden_layers": 2}
DEBERTA_V3 = {
    "relative_attention": True,
    "position_biased_input": False,
    "position_buckets": 32,
    "pos_att_type": ["p2c", "c2p"],
    "norm_rel_ebd": "layer_norm",
    "share_att_key": True,
    "type_vocab_size": 0,
}


def tiny_reader(folder, architecture="bert", seed=0, **config) -> Path:
    """A QA model. `config` overrides its configuration, as in `num_hidden_layers=4`."""
    return save_model(transformers.AutoModelForQuestionAnswering, folder, architecture, seed, config)


def tiny_encoder(folder, architecture="bert", seed=0, **config) -> Path:
    """A bare encoder, with no head."""
    return save_model(transformers.AutoModel, folder, architecture, seed, config)


def as_transposed_bin(folder) -> Path:
    """Store a model as those converted from TensorFlow are: pickled, with its matrices column by column."""
    path = Path(folder) / "model.safetensors"
    weights = {name: w.T.contiguous().T if w.dim() == 2 else w for name, w in load_file(path).items()}
    torch.save(weights, path.with_name("pytorch_model.bin"))
    path.unlink()
    return Path(folder)


def save_model(auto_class, folder, architecture, seed, overrides):
    tokenizer = tiny_tokenizer(architecture)
    config_class, particular = {
        "bert": (transformers.BertConfig, {}),
        "roberta": (transformers.RobertaConfig, {"type_vocab_size": 1, "max_position_embeddings": 514}),
        "deberta": (transformers.DebertaV2Config, DEBERTA_V3),
    }[architecture]
    # Wide initial weights, so that the logits differ clearly from token to token.
    common = {"vocab_size": len(tokenizer), "pad_token_id": tokenizer.pad_token_id, "initializer_range": 0.2}
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        model = auto_class.from_config(config_class(**{**SIZE, **common, **particular, **overrides}))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return Path(folder)


def tiny_tokenizer(architecture):
    """The architecture's real tokenizer class, with a few words and the characters to spell the rest."""
    # Through files, since the classes' own arguments differ between transformers 4 and 5.
    with tempfile.TemporaryDirectory() as folder:
        if architecture == "bert":
            tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *CHARACTERS]
            models.WordPiece(numbered(tokens + [f"##{letter}" for letter in CHARACTERS])).save(folder)
        elif architecture == "roberta":
            merges = dict.fromkeys((f"Ġ{word[:n]}", word[n]) for word in WORDS for n in range(len(word)))
            tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
            models.BPE(numbered([*tokens, *map("".join, merges)]), list(merges)).save(folder)
        else:
            unigram_tokenizer().save(f"{folder}/tokenizer.json")
        kind = "deberta-v2" if architecture == "deberta" else architecture
        return transformers.AutoTokenizer.from_pretrained(folder, tokenizer_type=kind)


def unigram_tokenizer():
    pieces = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]", "▁", *(f"▁{word}" for word in WORDS), *CHARACTERS]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    return tokenizer


def numbered(tokens):
    return {token: number for number, token in enumerate(dict.fromkeys(tokens))}
