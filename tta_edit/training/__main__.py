"""`accelerate launch -m tta_edit.training`."""

from tta_edit.training.command import main

main()
