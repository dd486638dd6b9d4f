# The shipped adversary. Every other setting is at its default.
#   accelerate launch recipes/train.py --config recipes/shipped.yaml --data squad2-train-part.json
max_steps: 400
batch_size: 8
seed: 0
