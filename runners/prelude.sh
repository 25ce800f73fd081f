## How each script that people run begins. It has $here, and a temporary folder $work.
# shellcheck shell=sh disable=SC2034
set -eu
here=$(CDPATH='' cd "$(dirname "$0")" && pwd -P)
fail() { echo "${0##*/}: $1" >&2 && exit "${2:-1}"; }
work=$(mktemp -d)
work=$(cd "$work" && pwd -P)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
