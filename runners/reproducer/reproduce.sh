#!/bin/sh
# Builds both sides and measures them by turns. It writes only into a temporary folder.
# Set BASE_CC and CELL_CC (or _CXX, _FC, _PROFDATA, _BOLT) for other tools; also ROUNDS, CPUS.
## script.c picks the parts, sets their variables, and adds each side's commands.
# shellcheck disable=SC2086,SC2154,SC2317
. runners/prelude.sh
[ "${ROUNDS:=7}" -gt 0 ] || fail 'ROUNDS must be 1 or more.' 2
## [trial] In place of that opening, for needed_files.h.
set -eu
ROUNDS=1 here=$1 work=$2
## [copy]
cd "$work"
[ ! -d "$here/input" ] || cp -Rp "$here/input/." .
cp -Rp "$here/base" "$here/cell" .
## [clock] Each of these four defines `measure`, which runs $side's program once and prints the
## figure. $show is awk's format for it.
show='%.3f s'
measure() {
    start=$(date +%s%N)
    run
    echo $(($(date +%s%N) - start))e-9
}
## [counter] A hybrid CPU gives a line for each kind of core.
show="%.6g $event"
command -v perf >/dev/null || { echo "It takes perf to count $event." >&2; exit 2; }
measure() {
    run perf stat ${counted-} -x ';' -o count -e "$event"
    tr , . <count | LC_ALL=C awk -F ';' '/^[0-9]/ { sum += $1; counted = 1 }
        END { printf "%f\n", sum; exit !counted }' || { cat count >&2; exit 2; }
}
## [pattern] It is Perl's, and goes to it as data. Of the marks in a number, a comma is the decimal
## one only where it cannot separate thousands.
export pattern
measure() {
    run 2>$side.err || { cat $side.err >&2; exit 1; }
    perl -0777 -ne 's/([\w.]{40})[\w.]{121,}([\w.]{40})/$1$2/g; s/\r\n?/\n/g;
        my $n; $n = length $1 ? $1 : $n while /$ENV{pattern}/gm;
        next unless defined $n; $_ = $n; s/[^-+.,0-9eE]//g; s/[.,]$//;
        /^\+?[1-9]\d{0,2}(,\d{3})+(\.|$)/ ? tr/,//d : /,|\..*\./ && tr/,./\./d;
        print "$_\n"; $found = 1; last; END { $? = !$found }' $side.out $side.err ||
        { echo 'The pattern matches nothing in this output:'; cat $side.out $side.err; exit 1; } >&2
}
## [benchmark] What follows "time_unit" in a row is the program's own. $serial counts benchmarks of
## one name.
export field
measure() {
    rm -f "$B/report.json"
    run 2>$side.err || { cat $side.err >&2; exit 1; }
    LC_ALL=C awk -F '[":, ]+' '/^    [{]/ { wanted = 1; rank = 0 } !wanted { next }
        $2 ~ /family_(instance_)?index/ { rank = rank * 1e5 + $3 }
        $2 == "aggregate_name" { wanted = $3 == "median" }
        $2 == ENVIRON["field"] { time = $3 }
        $2 == "time_unit" { unit = $3 == "s" ? 1e9 : $3 == "ms" ? 1e6 : $3 == "us" ? 1e3 : 1
            times[rank] = time * unit; wanted = 0 }
        END { for (rank in times) printf "%s %f\n", rank, times[rank] }' "$B/report.json" |
        sort -g | sed -n "${serial}s/.* //p" | grep '[1-9]' ||
        { echo 'The benchmark gave no time:'; cat $side.out $side.err; exit 1; } >&2
}
## [run]

pin=
if command -v taskset >/dev/null; then
    allowed=$(taskset -cp $$ | sed 's/.* //')
    [ "$threaded" ] && usual=$allowed || usual=${allowed##*[,-]}
    pin="taskset -c ${CPUS:-$usual}"
fi
run_pin=$pin
run() { $run_pin "$@" sh -e $side.timed.sh </dev/null >$side.out; }
## [plain] Each of these three defines `take`, which takes one reading.
take() { measure; }
## [prepared]
take() (opening_$side; cd "$work"; measure)
## [served] The port is no part of the output.
if [ "$pin" ]; then
    run_pin="taskset -c ${CLIENT_CPUS:-${allowed%%[,-]*}}"
    [ "$pin" != "$run_pin" ] || echo 'The client shares a CPU with the server.' >&2
fi
take() (
    opening_$side
    counted="-p $(servers | sort -u | paste -sd,)"
    cd "$work"
    measure
    sed -i "s/\(:\|port.\|port: \)$OM_PORT/\1/g" $side.out
)
## [input]
export OM_INPUT="$work/.input"
mkdir "$OM_INPUT"
[ ! -d "$here/input" ] || cp -Rp "$here/input/." "$OM_INPUT"
## [rounds]
for side in base cell; do
    echo "building $side" >&2
    export B="$work/$side.build"
    mkdir "$B"
    sh -e $side.sh </dev/null >$side.log 2>&1 || { tail -n 30 $side.log >&2; exit 1; }
done
for _ in $(seq "$ROUNDS"); do
    for side in base cell; do
        B=$work/$side.build
        take >>$side.figures
    done
done
## [compare]
cmp -s base.out cell.out || echo 'The two print different output.'
## [summary]
median() { LC_ALL=C sort -g "$1" | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'; }
echo "$(median base.figures) $(median cell.figures)" | LC_ALL=C awk -v show="$show" -v better=$better '{
    printf "base " show "\ncell " show "\nratio %.3f\n", $1, $2, better == "higher" ? $1 / $2 : $2 / $1 }'
