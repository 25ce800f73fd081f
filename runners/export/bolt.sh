#!/bin/sh
# The step after the link. Run it at the top of your tree, on a program built with this export:
#
#   bolt.sh PROGRAM
#
# It has BOLT rewrite PROGRAM in place, and the libraries that it loads from within the tree. BOLT's
# counts fit only the very binary that made them, so it trains each time, with the commands at the
# end. $BOLT is the path of llvm-bolt.
# shellcheck disable=SC2154 # settings.sh sets the rest
. runners/prelude.sh
{ [ $# -eq 1 ] && [ -f "$1" ]; } || fail "give the path of the program"
program=$(realpath "$1") top=$(pwd -P)
case $program in "$top"/*) ;; *) top=${program%/*} ;; esac
export B="$work"
list() { :; }
# shellcheck source=/dev/null
. "$here/settings.sh"
export BOLT="${BOLT:-$real_bolt}"
ln -s "$program" "$B/program"
rewrite() { sh "$here/rewrite.sh" "$1" "$program" "$top"; }
counts() { find "$top" -path '*.bolt/*.counts.*' "$@"; }

# Without counts, the last step puts the linked files back.
trap 'counts -delete; rewrite optimise >/dev/null; rm -rf "$B"' EXIT
rewrite instrument
CDPATH='' cd "${training_folder:-.}"

finish() {
    [ "$(counts -size +0)" ] || fail "training left no counts, so the program stays as it was linked"
    trap 'rm -rf "$B"' EXIT
    rewrite optimise
}

