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
    #: Pinned to this many cores. Such contenders are set against each other alone, on a long batch.
    cores: int | None = None

    def runs_in(self, number: int) -> bool:
        return self.most_rounds is None or number < self.most_rounds

    @property
    def is_peer(self) -> bool:
        return self.editor.startswith("peers.")


FULL_BATCH, SLOW_BATCH = 24, 10
#: How many full batches make a long one.
LONG_BATCH = 7
US, ONE, TEN = "edit_many", "one-variant", "ten-variants"
ONE_WORKER, TWO_WORKERS, CONTEXTUAL = "one-worker", "two-workers", "nlpaug-mlm"

CONTENDERS = {
    US: Contender("tta-edit `edit_many`", "ours.EditMany", FULL_BATCH),
    ONE: Contender("tta-edit `variants`, one", "ours.OneVariant", FULL_BATCH),
    TEN: Contender("tta-edit `variants`, ten", "ours.TenVariants", FULL_BATCH),
    ONE_WORKER: Contender("tta-edit, one worker on one core", "ours.OneWorker", FULL_BATCH, 4, cores=1),
    TWO_WORKERS: Contender("tta-edit, two workers on two cores", "ours.TwoWorkers", FULL_BATCH, 4, cores=2),
    "floor": Contender(
        "the floor (spaCy, one pass of MiniLM in our precision)", "references.Floor", FULL_BATCH
    ),
    CONTEXTUAL: Contender("nlpaug `ContextualWordEmbsAug`", "peers.NlpaugContextual", SLOW_BATCH),
    "textattack-mlm": Contender("TextAttack `WordSwapMaskedLM`", "peers.TextAttackMasked", SLOW_BATCH),
    "pwws": Contender("TextAttack PWWS search", "peers.Pwws", 1, most_rounds=3),
    "t5": Contender("t5-small, generating", "references.T5", SLOW_BATCH),
    "nlpaug-wordnet": Contender("nlpaug `SynonymAug`", "peers.NlpaugSynonym", FULL_BATCH),
    "textattack-wordnet": Contender("TextAttack `WordNetAugmenter`", "peers.TextAttackWordNet", SLOW_BATCH),
}
