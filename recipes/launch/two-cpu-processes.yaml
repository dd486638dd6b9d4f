# Two processes on one machine's CPU:
#   ACCELERATE_USE_CPU=true OMP_NUM_THREADS=1 GLOO_SOCKET_IFNAME=lo \
#     accelerate launch --config_file recipes/launch/two-cpu-processes.yaml recipes/train.py
# A config cannot set those variables. Give OMP_NUM_THREADS half of your cores. On macOS, lo is lo0.
compute_environment: LOCAL_MACHINE
# Only this launcher starts several processes. Without MPI, MULTI_CPU and --cpu silently start one.
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 2
mixed_precision: "no"
use_cpu: false
