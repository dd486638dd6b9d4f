# Two machines with four GPUs each. Run this on both, with RANK 0 on the one at ADDRESS and 1 on the other:
#   accelerate launch --config_file recipes/launch/several-machines.yaml \
#     --main_process_ip ADDRESS --machine_rank RANK recipes/train.py
# On CPUs, set ACCELERATE_USE_CPU=true, and GLOO_SOCKET_IFNAME to the interface that joins the machines.
# The processes do not authenticate each other, so use a network that you trust.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
gpu_ids: all
num_machines: 2
# Over all machines.
num_processes: 8
main_process_ip: 127.0.0.1
main_process_port: 29500
rdzv_backend: static
mixed_precision: "no"
use_cpu: false
