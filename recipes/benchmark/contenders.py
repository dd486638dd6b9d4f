"""Who takes part, and on how many paragraphs at a time."""

from dataclasses import dataclass

MASKED_LM = "distilbert/distilroberta-base"
VICTIM = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


@dataclass(frozen=True)
class Contender:
    label: str
    #: The `Editor` that runs it, as module.Class.
    editor: str
    #: Paragraphs a round. Slow contenders get few, and we are timed on those too.
    batch: int
    #: What runs in our own environment if this cannot.
    baseline: "Contender | None" = None
    most_rounds: int | None = None

    @property
    def is_peer(self) -> bool:
        return self.editor.startswith("peers.")


FULL_BATCH = 24
US, ONE, TEN = "edit_many", "one-variant", "ten-variants"

_MASKED = Contender("one masked-LM pass for each swapped word", "references.MaskedSwap", 2)
_SALIENCY = Contender("one victim query a word, the first step of PWWS", "references.Saliency", 1, None, 3)
_WORDNET = Contender("a random WordNet synonym for each swapped word", "references.WordNetSwap", FULL_BATCH)

CONTENDERS = {
    US: Contender("tta-edit `edit_many`", "ours.EditMany", FULL_BATCH),
    ONE: Contender("tta-edit `variants`, one", "ours.OneVariant", FULL_BATCH),
    TEN: Contender("tta-edit `variants`, ten", "ours.TenVariants", FULL_BATCH),
    "floor": Contender("the floor (spaCy, one fp32 pass of MiniLM)", "references.Floor", FULL_BATCH),
    "nlpaug-mlm": Contender("nlpaug `ContextualWordEmbsAug`", "peers.NlpaugContextual", 2, _MASKED),
    "textattack-mlm": Contender("TextAttack `WordSwapMaskedLM`", "peers.TextAttackMasked", 2, _MASKED),
    "pwws": Contender("TextAttack PWWS search", "peers.Pwws", 1, _SALIENCY, 3),
    "t5": Contender("t5-small, generating", "references.T5", 8),
    "nlpaug-wordnet": Contender("nlpaug `SynonymAug`", "peers.NlpaugSynonym", FULL_BATCH, _WORDNET),
    "textattack-wordnet": Contender("TextAttack `WordNetAugmenter`", "peers.TextAttackWordNet", 2, _WORDNET),
}
