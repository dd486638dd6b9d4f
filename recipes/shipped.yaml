# The shipped adversary. Every other setting is at its default. docs/model-card.md has the command.
init_from: scratch
max_paragraphs: 1200
max_steps: 200
judge_warmup_steps: 10
warm_start_steps: 3
batch_size: 4
judge_batch_size: 1
cache: runs/losses.sqlite
