"""Fetch the NLTK corpora that TextAttack and CheckList read on import, for the environment that runs this."""

from dataclasses import replace

from tta_edit.download import install, nltk_home, wordnet

CORPORA = ["wordnet", "wordnet_ic", "sentiwordnet", "stopwords"]

if __name__ == "__main__":
    home = nltk_home()
    install(
        replace(
            wordnet(),
            name=", ".join(CORPORA),
            is_present=lambda: set(CORPORA) <= {path.stem for path in home.glob("corpora/*")},
            folders=[f"corpora/{name}" for name in CORPORA],
        )
    )
