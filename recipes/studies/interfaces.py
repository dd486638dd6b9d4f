"""Each interface that users call, as a job to time. A toolkit is imported only if it is asked for."""

from collections.abc import Callable

import tta_edit
from recipes.studies.rows import rows_of
from tta_edit import Mutator
from tta_edit.labels.examples import Paragraph

Job = Callable[[list[Paragraph]], object]


def each_text(edit: Callable[[str], object]) -> Job:
    return lambda batch: [edit(p.context) for p in batch]


def evaluate(mutator: Mutator) -> Job:
    """With a reader that takes no time, so that what is left is ours."""

    def first_word(question: str, context: str) -> str:
        return context.split()[0]

    return lambda batch: tta_edit.evaluate(rows_of(batch), first_word, mutator, seed=0).verdict


def datasets(mutator: Mutator) -> Job:
    from datasets import Dataset

    from tta_edit.integrations.datasets import AugmentBatch

    augment = AugmentBatch(mutator)
    return lambda batch: Dataset.from_list(rows_of(batch)).map(augment, batched=True)


def torch(mutator: Mutator) -> Job:
    """One item for each paragraph: a shuffled loader comes to each of its questions apart."""
    from tta_edit.integrations.torch import FreshEdits

    def epoch(batch: list[Paragraph]) -> object:
        data = FreshEdits([rows_of([p])[0] for p in batch], mutator)
        return [data[index] for index in range(len(data))]

    return epoch


def spacy(mutator: Mutator) -> Job:
    from spacy import blank
    from spacy.training import Example

    from tta_edit.integrations.spacy import make_augmenter

    nlp, augment = blank("en"), make_augmenter(level=1.0, device="cpu", seed=0)
    return each_text(lambda text: list(augment(nlp, Example(nlp(text), nlp(text)))))


def tokens(mutator: Mutator) -> Job:
    from tta_edit.integrations.tokens import TaggedEditor

    editor = TaggedEditor(mutator, seed=0)
    return each_text(lambda text: editor(text.split(), ["O"] * len(text.split())))


def nlpaug(mutator: Mutator) -> Job:
    from tta_edit.integrations.nlpaug import TagTeamAug

    augmenter = TagTeamAug(mutator, seed=0)
    return lambda batch: augmenter.augment([p.context for p in batch])


def textattack(mutator: Mutator) -> Job:
    from tta_edit.integrations.textattack import TagTeamTransformation  # isort: skip
    from textattack.augmentation import Augmenter

    return each_text(Augmenter(TagTeamTransformation(mutator, seed=0), pct_words_to_swap=0.05).augment)


def augly(mutator: Mutator) -> Job:
    from tta_edit.integrations.augly import TagTeamEdit

    transform = TagTeamEdit(mutator, seed=0)
    return lambda batch: transform([p.context for p in batch])


def checklist(mutator: Mutator) -> Job:
    from tta_edit.integrations.checklist import TagTeamPerturbation

    return each_text(TagTeamPerturbation(mutator, seed=0))


INTERFACES: dict[str, Callable[[Mutator], Job]] = {
    "edit_many": lambda mutator: (
        lambda batch: [m.text for m in mutator.edit_many((p.context for p in batch), 0)]
    ),
    "edit": lambda mutator: each_text(lambda text: mutator.edit(text, 0).text),
    "augment": lambda mutator: lambda batch: mutator.augment(rows_of(batch), 0),
    **{
        job.__name__: job
        for job in (evaluate, datasets, torch, spacy, tokens, nlpaug, textattack, augly, checklist)
    },
}
