#!/bin/sh
# Wraps a compiler or an archiver while a project builds. It runs the cell's compiler, with
# the cell's flags last so that they win, and records the call in $B/calls.
#
#   OPTMATRIX_CC, _CXX, _FC     the real compilers, as shell text
#   OPTMATRIX_COMPILE, _LINK    flags for every call, and more for a link
#   OPTMATRIX_PROBE             flags for a build system's own test programs
#   OPTMATRIX_LTO               gcc or clang, whose objects archives must index
#   OPTMATRIX_INSTRUMENTS       set while building for training
#   OPTMATRIX_DROP              a pattern of the project's flags to leave out
#   OPTMATRIX_EXE               the program, within the tree
#   OPTMATRIX_TRACKS            set to have each call list what it reads; "map" for a link map too
#   OPTMATRIX_TRACK_COMPILE, _TRACK_LINK   more flags for that, which are not recorded
#   OPTMATRIX_KEEP_LTO          a flag for a link to keep what LTO generates; see keep_lto_flag
# shellcheck disable=SC2153,SC2154 # these come from the environment, or are set by eval
B=${0%/bin/*}
PATH=$OPTMATRIX_PATH

ask() { eval "$OPTMATRIX_CC $1"; }

. runners/builds/project/tools.sh

case $tool in
cc) compiler=$OPTMATRIX_CC ;;
c++) compiler=$OPTMATRIX_CXX ;;
fortran) compiler=$OPTMATRIX_FC ;;
*) exec_archiver "${OPTMATRIX_LTO-}" "$@" ;;
esac
read_call "$@"
[ "$has_input" ] || eval "exec $compiler \"\$@\""
! is_probe "${PWD#"$B"}/" "$@" || eval "exec_probe $compiler \"\$@\" $OPTMATRIX_PROBE"

# The project's own shared libraries are found where they were built, before any installed copy.
search_in() {
    folder=$(cd "$1" 2>/dev/null && pwd -P)
    case $folder/ in "$tree"/*) search=${search:+$search:}$folder ;; *) false ;; esac
}
search='' extra='' previous=''
[ -z "$links" ] || tree=$(cd "$B/tree" && pwd -P)
for word; do
    shift
    eval "case \$word in ${OPTMATRIX_DROP:-''}) drop=\$word ;; *) drop='' ;; esac"
    case $drop in -f*) continue ;; ?*) extra="$extra -Wno-error" && continue ;; esac
    case $word in
    -s | -Wl,-s | -Wl,--strip-all) continue ;;
    -pthread | -fopenmp*) extra="$extra ${OPTMATRIX_INSTRUMENTS:+-fprofile-update=atomic}" ;;
    -L?*) [ -z "$links" ] || search_in "${word#-L}" ;;
    -*) ;;
    *.so | *.so.[0-9]*)
        [ "$links" ] && [ "$previous" != -o ] && [ -f "$word" ] &&
            search_in "$(dirname "$word")" && word=$folder/${word##*/}
        ;;
    *) [ "$previous" != -L ] || [ -z "$links" ] || search_in "$word" ;;
    esac
    set -- "$@" "$word"
    previous=$word
done
[ -z "$search" ] || set -- -Xlinker -rpath -Xlinker "$search" "$@" -Wl,--disable-new-dtags
eval "set -- $compiler \"\$@\" $OPTMATRIX_COMPILE $extra ${links:+$OPTMATRIX_LINK} $no_lto"

call=$$
while [ -e "$B/calls/$call" ]; do call=$call+; done
printf '%s\0' "$PWD" "$@" >"$B/calls/$call"

# The compiler and the linker list what they read on standard output, unless that is in use. The
# project gets a copy of the compiler's list in place of the one that it asked for.
run_tracked() {
    list=$B/calls/$call.read headers='' to=- wanted='' wants='' shows='' previous=''
    for word; do
        shift
        case $previous/$word in
        -MF/*) wanted=$word ;;
        */-MF) ;;
        */-MF*) wanted=${word#-MF} ;;
        */-Wp,-MD,* | */-Wp,-MMD,*) wanted=${word#-Wp,*D,} ;;
        */-MD | */-MMD) wants=yes ;;
        *) set -- "$@" "$word" ;;
        esac
        case $word in
        -Wl,*) case $word, in *,-[MvVt],* | *,--print-* | *,--ver[bs]* | *,--help,*) shows=yes ;; esac ;;
        -*) ;;
        *.c | *.cc | *.cpp | *.cxx | *.c++ | *.C | *.S | *.h) headers=${headers:-$word} ;;
        *.F | *.F[09][0-9]) headers=${headers:-$word} to=/dev/stdout ;;
        *.f | *.for | *.f[09][0-9]) wants='' wanted='' to='' ;;
        esac
        previous=$word
    done
    name=${output:-${headers##*/}}
    [ -z "$wants" ] || wanted=${wanted:-${name%.*}.d}
    [ -z "$headers$wanted" ] || [ -z "$to" ] || set -- "$@" -MD -MF "$to"
    eval "set -- \"\$@\" $OPTMATRIX_TRACK_COMPILE ${links:+-Wl,--trace $OPTMATRIX_TRACK_LINK}"
    if [ "$links" ] && [ "$OPTMATRIX_TRACKS" = map ] && [ "${output##*/}" = "${OPTMATRIX_EXE##*/}" ]; then
        set -- "$@" -Xlinker "-Map=$B/link.map"
    fi
    case $no_lto${links:+${OPTMATRIX_KEEP_LTO-}} in
    -fno-lto*) ;;
    *=) set -- "$@" "$OPTMATRIX_KEEP_LTO$list.lto" ;;
    ?*) set -- env "TMPDIR=$B/calls" "$@" "$OPTMATRIX_KEEP_LTO" ;;
    esac
    "$@" >>"$list" || return
    [ -z "$wanted" ] || sed -n '/:\|^ /p' "$list" >"$wanted"
    [ -z "$shows" ] || cat "$list"
}
if [ "${OPTMATRIX_TRACKS-}" ] && [ -z "$prints" ] && [ "$output" != - ]; then
    set -- run_tracked "$@"
fi
if "$@" 2>"$B/calls/$call.log"; then
    echo "$call" >>"$B/calls/succeeded"
    # The messages of PGO and the reports that were asked for take several lines each.
    [ ! -s "$B/calls/$call.log" ] ||
        grep -qE 'profile|pgo-view|execution counts|optimized:|missed:|Time variable' "$B/calls/$call.log" ||
        drop_notes <"$B/calls/$call.log"
else
    status=$?
    cat "$B/calls/$call.log" >&2
    exit $status
fi
