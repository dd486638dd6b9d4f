"""Our speed against our peers': `python -m recipes.benchmark --help`, from the checkout's root."""
