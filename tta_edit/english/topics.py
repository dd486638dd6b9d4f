"""What each sentence of a passage is about, and what it needs from those before it."""

import re
from dataclasses import dataclass

from tta_edit.english.analysis import Passage, Sentence, Token, Tokens
from tta_edit.english.ties import (
    SUBJECTS,
    family,
    is_at_hand,
    is_personal,
    may_mean,
    points_back,
    subject_of,
    taken_as_known,
    tense_of,
    whole,
)

_STATES = frozenset(
    "be have include contain consist love like know locate seem look offer feature lie own cover".split()
)
#: Openers and words that need the very sentence before.
_TIGHT_OPENERS = frozenset(
    "and but or so yet nor still now first second third both each either neither more less whereas "
    "taken even plus all indeed rather specifically notably alternatively which because".split()
)
_TIGHT = re.compile(
    r"(?i)\b(?:for (?:example|instance)|examples|results?|resulting|ultimately|though[,.]|reasons?|"
    r"exceptions?|respective|(?:in|by) (?:contrast|comparison|fact|turn|response|particular|return|"
    r"effect|short|practice)|the (?:two|three|second|third|following|next)|at the time|by the way|"
    r"on the contrary|identical|"
    r"in general|after ?all|plus side|soon|other (?:hand|words)|same)(?!\w)"
)
#: These need something earlier, but still read right one sentence further on.
_LOOSE = re.compile(
    r"(?i)^(?:one|as|like|unlike|despite|not|only)\b|\b(?:example|previous(?:ly)?|earlier|next|"
    r"similar|nearby|subsequent|in addition|the new|still|as well\W*$)"
)
_ADDITIVES = frozenset(
    "also too another other others additionally moreover furthermore further additional again well".split()
)
_CONCLUSION = re.compile(
    r"(?i)\b(?:overall|all in all|give up|recommend\w*|stars?|will|would|definitely|thanks?)\b|'ll\b"
)
_ANNOUNCEMENT = re.compile(
    r"(?i)\b(?:several|various|two|three|four|five|number of|many|problems?|different)\b"
)
_COUNT = re.compile(r"(?i)\bthere (?:are|were) (?:two|three|four|five|six|seven|several)\b[^:]*$")


@dataclass(frozen=True)
class Topic:
    index: int
    sentence: Sentence
    nouns: frozenset[str]
    #: Lemmas of its nouns, names, adjectives and verbs.
    words: frozenset[str]
    #: Its nouns that no earlier sentence has.
    introduces: frozenset[str]
    takes_up: frozenset[str]
    #: The nouns of its subject, if that starts with "the".
    subject_nouns: frozenset[str]
    #: Its subject, if that is a pronoun that carries on from the sentence before.
    pronoun: Token | None
    #: What to write for the pronoun, where there can be no doubt.
    referent: str | None
    #: The first of the sentences in a row that have its subject.
    chain: int
    #: It needs the very sentence before it, for more than its subject.
    leans: bool
    #: In a personal text, its pronouns that mean the thing in hand, as "it" does all through a review.
    floats: frozenset[str]
    #: The pronouns that its own nouns would catch in the next sentence.
    catches: frozenset[str]
    #: It adds to something that came earlier, as with "also".
    adds: bool
    #: Its subject is new, and may be a part or a case of what came just before.
    unexplained: bool
    subject_sort: str
    #: "event", "past" or "present".
    tells: str

    @property
    def is_event(self) -> bool:
        return self.tells == "event"

    @property
    def is_past(self) -> bool:
        return self.tells != "present"

    @property
    def years(self) -> list[int]:
        return [int(year) for year in re.findall(r"\b(?:1\d|20)\d\d(?=s?\b)", self.sentence.tokens.text)]

    @property
    def concludes(self) -> bool:
        return bool(_CONCLUSION.search(self.sentence.tokens.text))

    @property
    def counts(self) -> bool:
        """Whether it says how many there are, and leaves the next sentences to name them."""
        return bool(_COUNT.search(self.sentence.tokens.text))

    @property
    def outdoes(self) -> bool:
        """Whether it compares with something that it does not name, as in "The sand is even hotter"."""
        tokens = self.sentence.tokens
        qualities = (word for child in tokens.root.rights if child.dep_ == "acomp" for word in child.subtree)
        return any(word.tag_ in ("JJR", "RBR") for word in qualities) and " than " not in tokens.text

    @property
    def has_frame(self) -> bool:
        """Whether it opens with a setting, as "In Egypt, ..." does, which holds for what follows too."""
        return self.sentence.tokens[0].pos_ in ("ADP", "SCONJ")

    @property
    def subject(self) -> Token | None:
        return subject_of(self.sentence.tokens.root)

    @property
    def announces(self) -> bool:
        """Whether the next sentence may well give the details."""
        return len(self.sentence.tokens) < 20 and bool(_ANNOUNCEMENT.search(self.sentence.tokens.text))


def topics(passage: Passage) -> list[Topic]:
    found: list[Topic] = []
    known: set[str] = set()
    personal = is_personal(passage.doc)
    for index, sentence in enumerate(passage.sentences):
        tokens, before = sentence.tokens, found[-1] if found else None
        subject = subject_of(tokens.root)
        nouns = frozenset(
            t.lemma_.lower() for t in tokens if t.pos_ in ("NOUN", "PROPN") and t.ent_type_ != "DATE"
        )
        pronoun = subject if subject is not None and family(subject) else None
        carries_on = before is not None and subject is not None and _carries_on(subject, before)
        sort = _subject_sort(subject, known)
        loose = _loose_pronouns(sentence, subject) - {pronoun if carries_on else None}
        needs = frozenset(family(word) or "it" for word in loose)
        floats = personal and before is not None and needs <= {"it", "they"} - before.catches
        found.append(
            Topic(
                index,
                sentence,
                nouns,
                words=nouns
                | {t.lemma_.lower() for t in tokens if t.pos_ in ("ADJ", "VERB") and not t.is_stop},
                introduces=nouns - known,
                takes_up=frozenset(taken_as_known(tokens)),
                subject_nouns=_definite_nouns(subject),
                pronoun=pronoun if carries_on else None,
                referent=_referent(pronoun, before)
                if before and pronoun is not None and carries_on and not personal
                else None,
                chain=before.chain if before and carries_on else index,
                leans=subject is None or (bool(needs) and not floats) or _leans(sentence, personal),
                floats=needs if floats else frozenset(),
                catches=_catches(sentence) | (before.catches if before and carries_on else frozenset()),
                adds=_adds(sentence),
                unexplained=sort in ("new definite", "new bare", "other")
                and subject is not None
                and _is_thin(subject),
                subject_sort=sort,
                tells=_tells(tokens.root),
            )
        )
        known |= nouns
    return found


def _definite_nouns(subject: Token | None) -> frozenset[str]:
    words = whole(subject) if subject is not None and subject.left_edge.lower_ == "the" else ()
    return frozenset(word.lemma_.lower() for word in words if word.pos_ in ("NOUN", "PROPN"))


def _tells(verb: Token) -> str:
    if tense_of(verb) != "VBD" and not any(word.lower_ == "would" for word in verb.lefts):
        return "present"
    habit = any(
        word.lower_ in ("often", "usually", "typically", "generally", "commonly") for word in verb.children
    )
    return "past" if verb.lemma_ in _STATES or habit else "event"


def _is_thin(subject: Token) -> bool:
    """ "Leading makers are ..." does not say of what. "There is" needs nothing."""
    return subject.dep_ != "expl" and len(whole(subject)) <= 3


def _subject_sort(subject: Token | None, known: set[str]) -> str:
    if subject is None:
        return "other"
    if subject.pos_ == "PRON":
        return "pronoun" if family(subject) else "writer" if subject.lower_ in ("i", "we") else "other"
    words = [word for word in subject.subtree if word.pos_ in ("NOUN", "PROPN")]
    if subject.lemma_.lower() in known:
        return "known name" if subject.pos_ == "PROPN" else "known noun"
    if any(word.lemma_.lower() in known for word in words):
        return "part of known"
    if any(word.pos_ == "PROPN" for word in words):
        return "new name"
    verb = subject.head
    if verb.lemma_ == "be" and any(child.dep_ == "acomp" and not child.n_rights for child in verb.rights):
        return "described"
    if len(whole(subject)) == 1 and verb.tag_ == "VBP" and verb.lemma_ not in (*_STATES, "range", "vary"):
        return "general"
    return "new definite" if subject.left_edge.lower_ == "the" else "new bare"


def _carries_on(subject: Token, before: Topic) -> bool:
    """Whether the sentence has the subject of the one before, as far as can be told."""
    tokens = before.sentence.tokens
    earlier, pronoun = subject_of(tokens.root), family(subject)
    if earlier is None:
        return False
    if pronoun is None:
        return subject.pos_ != "PRON" and whole(subject).text.lower() == whole(earlier).text.lower()
    if pronoun == "it" and any(c.dep_ in ("ccomp", "xcomp", "advcl") for c in subject.head.rights):
        return False
    if family(earlier) == pronoun:
        return True
    rivals = [t for t in tokens if t != earlier and t.dep_ not in ("attr", "appos") and may_mean(pronoun, t)]
    if pronoun in ("he", "she"):
        return (
            earlier.ent_type_ == "PERSON"
            and not earlier.conjuncts
            and all(t.ent_type_ in ("GPE", "LOC") for t in rivals)
        )
    return may_mean(pronoun, earlier) and earlier.ent_type_ != "PERSON" and not rivals


def _referent(pronoun: Token, before: Topic) -> str | None:
    earlier = subject_of(before.sentence.tokens.root)
    if before.pronoun is not None:
        name = before.referent
    else:
        words = whole(earlier)
        short = len(words) <= 4 and words[-1] == earlier and all(word.is_alpha for word in words)
        definite = words[0].lower_ == "the" or all(word.pos_ == "PROPN" for word in words)
        name = words.text[0].upper() + words.text[1:] if short and definite else None
    if name and not pronoun.is_title and name.startswith("The "):
        return f"t{name[1:]}"
    if name and pronoun.is_title and name.startswith("the "):
        return f"T{name[1:]}"
    # "It's" would leave a possessive.
    return name if pronoun.whitespace_ else None


def _loose_pronouns(sentence: Sentence, subject: Token | None) -> set[Token]:
    """Those with nothing to mean in their own sentence. The main verb's object cannot mean its subject."""
    tokens, loose = sentence.tokens, set()
    for word in tokens:
        if pronoun := family(word):
            is_object = word.dep_ in ("dobj", "pobj", "dative") and tokens.root in (word.head, word.head.head)
            nouns = (t for t in tokens if t.i < word.i and not (is_object and t == subject))
            sure = (
                t for t in nouns if t.dep_ != "pobj" or (t.i > tokens.root.i and pronoun in ("it", "they"))
            )
            if not any(family(noun) == pronoun or may_mean(pronoun, noun) for noun in sure):
                loose.add(word)
    return loose


def _catches(sentence: Sentence) -> frozenset[str]:
    nouns = [t for t in sentence.tokens if t.dep_ in (*SUBJECTS, "dobj") and not is_at_hand(t.left_edge)]
    return frozenset(pronoun for pronoun in ("it", "they") if any(may_mean(pronoun, noun) for noun in nouns))


def _adds(sentence: Sentence) -> bool:
    tokens = sentence.tokens
    added = any(word.lower_ in _ADDITIVES and points_back(word) for word in _main_clause(tokens))
    return added or tokens[0].pos_ == "ADV" or bool(_LOOSE.search(tokens.text))


def _main_clause(tokens: Tokens) -> Tokens:
    """Up to the first comma or conjunction after the verb. A later "such" points into its own sentence."""
    stops = (
        word.i for word in tokens if word.i > tokens.root.i and word.lower_ in (",", ";", "and", "or", "but")
    )
    return tokens.doc[tokens.start : next(stops, tokens.end)]


def _leans(sentence: Sentence, personal: bool) -> bool:
    tokens = sentence.tokens
    if (
        tokens[0].lower_ in _TIGHT_OPENERS
        or tokens[0].pos_ in ("CCONJ", "INTJ")
        or _TIGHT.search(tokens.text)
    ):
        return True
    main = _main_clause(tokens)
    for word in tokens:
        reaches = word.i < main.end or word.lower_ in (
            "however",
            "therefore",
            "latter",
            "this",
            "here",
            "there",
            "these",
        )
        in_hand = personal and (
            is_at_hand(word) or (word.lower_ in ("this", "these") and word.dep_ == "dobj")
        )
        if reaches and points_back(word) and word.lower_ not in _ADDITIVES and not in_hand:
            return True
    return False
