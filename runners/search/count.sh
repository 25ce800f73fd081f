#!/bin/sh
# Stands for a program, and runs the copy of it in code/ under callgrind. A pipeline would hide a
# failure, so that leaves a file.
here=${0%/*}
LD_LIBRARY_PATH=$here/code${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} \
    valgrind --command-line-only=yes --quiet --vgdb=no --log-file="$here/log" --tool=callgrind \
    --dump-instr=yes --dump-line=no --collect-jumps=yes --branch-sim=yes --skip-plt=no \
    --compress-pos=no --compress-strings=no \
    --callgrind-out-file="$here/counts.%p" "$here/code/program" "$@" && exit
status=$?
: >"$here/failed"
exit $status
