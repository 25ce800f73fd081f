#!/bin/sh
# All that varies comes in as arguments, so no path or option is ever read as shell text.
# Arguments: FOLDER CWD TOOL COMMAND KEY 'TASK...' ARGUMENT_OF_COMMAND...
task=$(echo "$6" | cut -d ' ' -f $((${SLURM_ARRAY_TASK_ID:-0} + 1)))
folder=$1/$task cwd=$2 tool=$3 command=$4 task_key=$5:$task
shift 6
exec >"$folder/task.log" 2>&1
# Slurm stops a job by signalling all of its processes, which can pass for a cell's crash.
# So only builds are kept from an earlier attempt.
(cd "$folder" && rm -rf ending results.db-* searches && { [ ! -e start.db ] || cat start.db; } >results.db)
# The trap waits for the tool, which would otherwise still be at work when the job starts again.
trap 'exit 1' TERM
cd "$cwd" && "$tool" "$command" --slurm-task="$task_key" "$@"
status=$?
# A job that was stopped may yet be requeued.
[ $status -lt 128 ] || { echo "optmatrix: stopped by signal $((status - 128))"; exit 1; }
echo "$status $SLURMD_NODENAME" >"$folder/ending.new"
mv "$folder/ending.new" "$folder/ending"
case $status in 0 | 1 | 3) ;; *) exit $status ;; esac
