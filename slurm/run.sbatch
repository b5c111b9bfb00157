#!/bin/bash
# Runs a study until it is done, across wall limits, with no job record:
#
#   sbatch --partition=compute --account=my-project slurm/run.sbatch tower.toml
#
# Whatever follows the study goes to `fieldcast run`. Options given to sbatch replace those below.
#SBATCH --job-name=fieldcast
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=32
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@300

# module load gcc/12 openmpi/4.1
fieldcast=${FIELDCAST:-fieldcast}
ranks_per_point=1
most_restarts=20
export FIELDCAST_LAUNCHER=${FIELDCAST_LAUNCHER:-srun --mpi=pmix}

# Only this shell gets SLURM's warning, and it acts on a trap only while it is in `wait`.
trap 'warned=yes; kill -USR1 $!' USR1
"$fieldcast" run "$@" --ranks $((SLURM_JOB_NUM_NODES * SLURM_NTASKS_PER_NODE / ranks_per_point)) \
  --ranks-per-point $ranks_per_point &
wait $!
status=$?
if [[ ${warned-} ]]; then
  wait $! # The signal cut the first wait short.
  status=$?
  # 75 means stopped and resumable. After preemption or a node's failure, SLURM itself requeues.
  if ((status == 75 && ${SLURM_RESTART_COUNT:-0} < most_restarts)); then
    scontrol requeue "$SLURM_JOB_ID"
  fi
fi
exit $status
