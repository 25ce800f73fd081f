#!/bin/sh
# Makes the profile again, for sources that have changed. Run it at the top of your tree:
#
#   train.sh ['BUILD COMMAND' PROGRAM]
#
# The command builds PROGRAM in a copy of the tree; by default it is the one that was measured.
# To train on other input, edit the commands at the end. The old profile stays if anything fails.
# shellcheck disable=SC2154 # settings.sh sets the rest
. runners/prelude.sh
[ $# -eq 0 ] || [ $# -eq 2 ] || fail "give a build command and the program that it makes, or neither"
# A compile that a cache answers would not be noted among the units.
export B="$work" OPTMATRIX_PROFILE="$work" CCACHE_DISABLE=1 SCCACHE_RECACHE=1
top=$(pwd -P)
list() { :; }
# shellcheck source=/dev/null
. "$here/settings.sh"
command=${1:-$build_command} program=${2:-$build_program}
[ $# -eq 0 ] || source_folder=''
[ "$command" ] || fail "give a build command and the program that it makes"

# Builds $B/program for the training that $1 counts, and enters the folder in which to train it.
build() {
    cd "$top"
    if [ "$program" ]; then
        rm -rf "$B/tree"
        cp -Rp . "$B/tree"
        cd "$B/tree"
        # The build must not reach your files through a link, or through a worktree's .git.
        # shellcheck disable=SC2016 # the inner shell expands them
        find . -type l -exec sh -c 'for link; do
            target=$(realpath -m "$link")
            case $target/ in "$B/tree"/*) continue ;; esac
            rm "$link"
            case $0/ in "$(realpath -m "$0/$link")"/*) ;; *) cp -RpL "$0/$link" "$link" || true ;; esac
        done' "$top" {} +
        [ ! -f .git ] || { rm .git && sh "$here/borrow.sh" mirror "$top"; }
        # What an earlier build left would be taken as it is, or names the first tree.
        find . \( -name CMakeFiles -o -name CMakeCache.txt -o -name meson-private \) -prune -exec rm -rf {} +
        find . -type f \( -name '*.[oa]' -o -name '*.l[oa]' -o -name '*.so' \) -exec touch -t 198001020000 {} +
        rm -f "$program"
        ln -sf "tree/$program" "$B/program"
    fi
    # shellcheck disable=SC2016 # the inner shell expands them
    OPTMATRIX_STAGE=$1 OPTMATRIX_TOP=$(pwd -P)${source_folder:+/$source_folder} OPTMATRIX_ENV=$here/env.sh \
        sh -ec '. "$OPTMATRIX_ENV"; eval "$1"' sh "$command" || fail "the build failed"
    [ -e "$B/program" ] || fail "the build did not make $program"
    [ -s "$B/units" ] || fail "the build compiled nothing with CC, CXX or a compiler on PATH"
    # What the build's own tools counted is no training.
    find "$B" -name '*.gcda' -exec rm {} +
    CDPATH='' cd "${training_folder:-.}"
}

# Puts the units, and the files that it is given, in the place of the old profile. Whatever else is
# in its folder stays.
keep() {
    cd "$B"
    [ -z "$by_unit" ] || [ "$(find [0-9]* -name '*.gcda')" ] || fail "training wrote no .gcda file"
    for unit in [0-9]*; do
        [ -z "$by_unit" ] || [ "$(find "$unit" -name '*.gcda')" ] || : >"$unit/untrained"
    done
    printf '#line 1 "<optmatrix %s>"\n' "$(find units [0-9]* "$@" -type f -exec cat {} + | cksum)" >stamp.h
    swap=$(mktemp -d "$here/.profile.XXXXXX")
    trap 'rm -rf "$B" "$swap"' EXIT
    mkdir -p "$here/profile"
    cp -RpH "$here/profile" "$swap/new"
    [ ! -e "$swap/new/units" ] || cut -f 1 "$swap/new/units" | while read -r unit; do
        [ ! -d "$swap/new/$unit" ] || find "$swap/new/$unit" \( -type d -empty -o -name '*.gcda' \
            -o -name spellings -o -name sum -o -name untrained \) -delete
    done
    cp -R units stamp.h [0-9]* "$@" "$swap/new"
    trap '' HUP INT TERM
    mv "$here/profile" "$swap/old"
    mv "$swap/new" "$here/profile"
    echo "The new profile is in $here/profile. Now build from clean."
}

