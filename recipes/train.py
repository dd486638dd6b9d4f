"""Train a tag team: `accelerate launch recipes/train.py --help`."""

from tta_edit.training.command import main

if __name__ == "__main__":
    main()
