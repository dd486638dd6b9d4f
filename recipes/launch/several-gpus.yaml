# One process for each GPU of one machine. Add --num_processes N if you do not have four:
#   accelerate launch --config_file recipes/launch/several-gpus.yaml recipes/train.py
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
gpu_ids: all
num_machines: 1
num_processes: 4
mixed_precision: "no"
use_cpu: false
