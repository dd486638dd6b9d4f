"""List, for each common word, the WordNet neighbours that the teacher likes best in its place.

A labeller keeps the true synonyms among them, with their frames, for the tables in assets/lexicon.
"""

import argparse
from collections import Counter, defaultdict
from functools import cache
from statistics import fmean

from recipes.teacher.corpus import add_corpus_flags, read_corpus
from recipes.teacher.masked_model import MaskedModel
from tta_edit.english import lexicon
from tta_edit.english.wordnet import HYPERNYM, SEE_ALSO, SIMILAR, VERB_GROUP
from tta_edit.kinds.swap import PARTS_OF_SPEECH, frames_of

_LISTED = 7


@cache
def neighbours(lemma: str, pos: str) -> frozenset[str]:
    """WordNet's single words at most one step from a sense of `lemma`: synonyms, like words, hypernyms."""
    found = lexicon.wordnet().synsets(lemma, "r" if pos == "ADV" else pos[0].lower())
    near = found + [one for sense in found for one in sense.related(SIMILAR, SEE_ALSO, VERB_GROUP, HYPERNYM)]
    return frozenset(name for sense in near for name in sense.words if name.isalpha()) - {lemma}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus_flags(parser, 1500)
    teacher = MaskedModel()
    counts: Counter[tuple[str, str]] = Counter()
    frames: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    fits: defaultdict[tuple[str, str], defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for passage in read_corpus(parser.parse_args()):
        asked = []
        for token in passage.doc:
            if token.pos_ in PARTS_OF_SPEECH and token.is_alpha and token.is_lower and not token.ent_type_:
                key = token.pos_, token.lemma_
                counts[key] += 1
                frames[key].update(frames_of(token))
                words = {
                    new: lexicon.inflect(new, token.tag_) for new in neighbours(token.lemma_, token.pos_)
                }
                asked += [(key, new, token.idx, word) for new, word in words.items() if word]
        for (key, new, *_), fit in zip(
            asked, teacher.fits(passage.text, [x[2:] for x in asked]), strict=True
        ):
            fits[key][new] += [] if fit is None else [fit]
    for key, count in counts.most_common():
        # The better half of its places, since a synonym may fit only one of the word's senses.
        best = {new: fmean(sorted(found)[len(found) // 2 :]) for new, found in fits[key].items() if found}
        listed = [
            f"{new}:{best[new]:.0f}" for new in sorted(best, key=best.__getitem__, reverse=True)[:_LISTED]
        ]
        print(*key, count, "/".join(frame for frame, _ in frames[key].most_common(6)) or "-", *listed)


if __name__ == "__main__":
    main()
