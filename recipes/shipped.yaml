# The shipped adversary. Every other setting is at its default. docs/model-card.md has the command.
init_from: scratch
max_paragraphs: 1060
max_steps: 240
batch_size: 4
save_steps: 120
judge_batch_size: 1
cache: runs/losses.sqlite
