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
    most_rounds: int | None = None

    @property
    def is_peer(self) -> bool:
        return self.editor.startswith("peers.")


FULL_BATCH = 24
US, ONE, TEN = "edit_many", "one-variant", "ten-variants"

CONTENDERS = {
    US: Contender("tta-edit `edit_many`", "ours.EditMany", FULL_BATCH),
    ONE: Contender("tta-edit `variants`, one", "ours.OneVariant", FULL_BATCH),
    TEN: Contender("tta-edit `variants`, ten", "ours.TenVariants", FULL_BATCH),
    "floor": Contender("the floor (spaCy, one fp32 pass of MiniLM)", "references.Floor", FULL_BATCH),
    "nlpaug-mlm": Contender("nlpaug `ContextualWordEmbsAug`", "peers.NlpaugContextual", 2),
    "textattack-mlm": Contender("TextAttack `WordSwapMaskedLM`", "peers.TextAttackMasked", 2),
    "pwws": Contender("TextAttack PWWS search", "peers.Pwws", 1, most_rounds=3),
    "t5": Contender("t5-small, generating", "references.T5", 8),
    "nlpaug-wordnet": Contender("nlpaug `SynonymAug`", "peers.NlpaugSynonym", FULL_BATCH),
    "textattack-wordnet": Contender("TextAttack `WordNetAugmenter`", "peers.TextAttackWordNet", 2),
}
