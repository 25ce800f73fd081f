#!/bin/sh
# Wraps a compiler or an archiver, through the links in bin/. It runs the compiler that was
# measured, with the measured flags last so that they win, and sees that each source gets its
# profile. settings.sh has the compilers and the flags.
#
# Compilers key a static function's profile by the path of its source, and GCC also by that of its
# object. So a source is preprocessed, its line markers are spelled as they were in training, and
# that text is compiled.
#
# A compiler cache such as ccache sees neither the flags nor the profile that are added here. So each
# source includes stamp.h, which changes with them and leaves its line in the preprocessed text.
#
# train.sh sets these:
#   OPTMATRIX_PROFILE   the folder of the profile that is being made
#   OPTMATRIX_STAGE     which of the builds for training this is
#   OPTMATRIX_TOP       the top of the tree
# shellcheck disable=SC2086,SC2154 # lists are split at $sep; settings.sh sets the rest
here=$(cd "${0%/*}/.." && pwd -P)
B=${OPTMATRIX_PROFILE:-$here/profile}
sep=$(printf '\037') tab=$(printf '\t')
list() { [ $# -eq 0 ] || printf "%s$sep" "$@"; }
# shellcheck source=/dev/null
. "$here/settings.sh"
set -f

# The real tools must not find these wrappers again, nor those of another export.
IFS=: path=''
for folder in $PATH; do
    [ -e "$folder/../.optmatrix-export" ] || path=${path:+$path:}$folder
done
PATH=$path IFS=$sep
export CCACHE_DISABLE=1

ask() { $real_cc "$1"; }
. runners/builds/project/tools.sh

language=cpp-output
case $tool in
cc) compiler=$real_cc ;;
c++) compiler=$real_cxx language=c++-cpp-output ;;
fortran) compiler=$real_fc ;;
*) exec_archiver "$lto" "$@" ;;
esac

# What came through CFLAGS and LDFLAGS is taken out, since some flags may be given only once.
words=$sep$(list "$@")
for given in "$given_link" "$given_compile"; do
    while [ "$given" ] && [ "${words#*"$sep$given"}" != "$words" ]; do
        words=${words%%"$sep$given"*}$sep${words#*"$sep$given"}
    done
done
read_call ${words#"$sep"}

takes_operand() { case $with_operand in *" $1 "*) ;; *) false ;; esac; }

# With this, `all` is the call, and `common` what each of its sources is compiled with.
all='' common='' mode='' previous='' depends='' has_file='' has_target=''
for word in ${words#"$sep"}; do
    case $word in *"$here/profile"*) continue ;; esac
    # Flags that would hide a missing profile, or look for it elsewhere.
    eval "case \$word in ${dropped:-''}) drop=\$word ;; *) drop='' ;; esac"
    case $drop in -f*) continue ;; ?*) compile=$compile-Wno-error$sep && continue ;; esac
    all=$all$word$sep
    if [ "$previous" = -o ]; then
        previous='' && continue
    elif ! takes_operand "$previous"; then
        case $word in
        -o) previous=$word && continue ;;
        -o?*) continue ;;
        -c | -S) mode=${mode:-$word} && continue ;;
        -E | -M | -MM | -fsyntax-only) mode=-E ;;
        -MD | -MMD) depends=yes ;;
        -MF*) has_file=yes ;;
        -M[TQ]*) has_target=yes ;;
        -pthread | -fopenmp*) [ -z "${OPTMATRIX_STAGE-}" ] || compile=$compile-fprofile-update=atomic$sep ;;
        -*) ;;
        *.[cCfFsSoa] | *.cc | *.cpp | *.cxx | *.c++ | *.for | *.[fF][09][0-9] | *.so | *.so.[0-9]*) continue ;;
        esac
    fi
    common=$common$word$sep previous=$word
done
[ "$has_input" ] || exec $compiler $all
! is_probe "$PWD/" "$@" || exec_probe $compiler $all $probe
compile=$compile${no_lto:+$no_lto$sep} link=${links:+$link${no_lto:+$no_lto$sep}}
stamp=${has_profile:+$B}
stamp=${stamp:-$here}/stamp.h
[ ! -e "$stamp" ] || [ $tool = fortran ] || compile=$compile-include$sep$stamp$sep
if [ -z "$has_profile" ] || [ "$mode" = -E ]; then
    exec $compiler $all $compile $link
fi

# A hand-written configure takes any message for failure.
warn() {
    grep -qsa 'configure' "/proc/$PPID/cmdline" || printf 'optmatrix: warning: %s\n' "$1" >&2
}
spell() {
    ACTION=$1 SOURCE=$source OUTPUT=$output UNIT=$unit B=$B HERE=$PWD MAPS=$work/maps BY_LINE=$by_line \
        awk -f "$here/spell.awk"
}

# Compiles $source to $1.
compile_source() {
    unit='' input=$source$sep own=''
    case $source in
    *.[fF] | *.for | *.[fF][09][0-9]) : >"$work/marked" ;;
    *)
        target=${output:-${1##*/}}
        [ -z "$depends" ] || [ "$has_file" ] || own=-MF$sep${target%.*}.d$sep
        [ -z "$depends" ] || [ "$has_target" ] || own=$own-MQ$sep$target$sep
        $compiler $common $compile $own -E "$source" -o "$work/marked" || exit
        ;;
    esac
    if [ "${OPTMATRIX_STAGE-}" ]; then
        unit=$(printf %s "$PWD $source $output" | cksum) && unit=${unit%% *}
        mkdir -p "$B/$unit" && spell record <"$work/marked" || exit
    fi
    IFS=$tab read -r unit certain counts <<END
$(spell find <"$B/units")
END
    if [ -z "$unit" ]; then
        warn "$source was not built for training, and has no profile; see $here/README.md"
        $compiler $common $compile ${by_unit:+-Wno-missing-profile} "${mode:--c}" "$source" -o "$1" || exit
        return
    fi

    own='' text=$work/${source##*/}
    if [ "$by_unit" ]; then
        own=$(list -dumpdir '' -dumpbase "$counts" "-fprofile-dir=$B/$unit" "-fprofile-prefix-path=$PWD")
        [ "$certain" != yes ] || [ ! -e "$B/$unit/untrained" ] || own=$own-Wno-missing-profile$sep
    fi
    : >"$work/maps"
    spell respell <"$work/marked" >"$text" || exit
    # GCC notices every function that its counts do not fit. Other profiles can go stale in silence.
    if [ -z "$by_unit" ] && ! cmp -s "$work/maps.sum" "$B/$unit/sum"; then
        warn "$source has changed since training, and its profile may not fit; see $here/README.md"
        own=$if_changed
    fi
    if [ -s "$work/maps" ]; then
        kind=c++-cpp-output
        case "$source$sep$common" in *"$sep-x${sep}c++$sep"* | *"$sep-xc++$sep"*) ;; "${source%.c}.c$sep"*) kind=$language ;; esac
        # Without its macros, text draws warnings that the source does not.
        input=$(cat "$work/maps")-Wno-error$sep-x$sep$kind$sep$text$sep
    fi
    $compiler $common $compile $own "${mode:--c}" $input -o "$1" || exit
}

if [ -z "${OPTMATRIX_STAGE-}" ] && [ ! -s "$B/units" ]; then
    echo "optmatrix: error: the profile is gone from $B" >&2
    exit 1
fi
work=$(mktemp -d) || exit
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
rest='' count=0 previous='' others=''
for word in $all; do
    case $previous$word in
    -*) ;;
    *.[cCfF] | *.cc | *.cpp | *.cxx | *.c++ | *.for | *.[fF][09][0-9])
        source=$word count=$((count + 1)) base=${word##*/}
        case $mode in
        -c) compile_source "${output:-${base%.*}.o}" ;;
        -S) compile_source "${output:-${base%.*}.s}" ;;
        *) compile_source "$work/$count.o" && rest=$rest-x${sep}none$sep$work/$count.o$sep ;;
        esac
        continue
        ;;
    *.[sS]) others=yes ;;
    *.o)
        # shellcheck disable=SC3013 # every sh has -ot
        [ "$mode" ] || [ ! -e "$word" ] || [ ! "$word" -ot "$B/units" ] || [ "${OPTMATRIX_PROFILE-}" ] ||
            warn "$word is older than the profile, and so was built without it: build from clean"
        ;;
    esac
    rest=$rest$word$sep
    takes_operand "$word" && previous=$word || previous=''
done
if [ -z "$mode" ] || [ $count -eq 0 ] || [ "$others" ]; then
    $compiler $rest $compile $link
fi
