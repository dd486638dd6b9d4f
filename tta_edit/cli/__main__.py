"""For `python -m tta_edit.cli` and `accelerate launch -m tta_edit.cli`."""

from tta_edit.cli import main

if __name__ == "__main__":
    main()
