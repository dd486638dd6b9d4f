# The shipped adversary. Every other setting is at its default. docs/training.md has the command.
init_from: scratch
max_paragraphs: 1060
max_steps: 170
dev_questions: 0
cache: runs/losses.sqlite
