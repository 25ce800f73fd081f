#!/bin/sh
# enter.sh COMMAND runs a project's build command in $B/tree, with wrapper.sh in place of every
# compiler and archiver. $B is the folder of this file.
set -eu
B=${0%/*}
rm -rf "${B:?}/bin" "$B/calls"
mkdir "$B/bin" "$B/calls"
chmod +x "$B/wrapper.sh"

# A Makefile may also say gcc-12 or x86_64-linux-gnu-gcc.
tools='cc|gcc|clang|c\+\+|g\+\+|clang\+\+|gfortran|f77|f95|((gcc|llvm)-)?(ar|ranlib|nm)'
names=$(
    printf '%s\n' cc gcc clang c++ g++ clang++ gfortran ar ranlib nm
    IFS=:
    # shellcheck disable=SC2010,SC2086 # only plain names are kept
    ls $PATH 2>/dev/null | grep -xE "($(uname -m)-linux-gnu-)?($tools)(-[0-9.]+)?" || true
)
(
    cd "$B/bin"
    for name in $names; do
        [ -e "$name" ] || ln -s ../wrapper.sh "$name"
    done
)

# Git must find no repository but the copy's own. It stops at the ceiling; and if the build clears
# its environment, it fails on the empty .git.
if [ ! -s "$B/.git" ]; then
    : >"$B/.git"
    trap 'rm -f "$B/.git"' EXIT
fi
(
    export GIT_CEILING_DIRECTORIES="$B"
    unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY
    cd "$B/tree"
    export OPTMATRIX_PATH="$PATH" PATH="$B/bin:$PATH"
    export B CC=cc CXX=c++ FC=gfortran F77=gfortran AR=ar RANLIB=ranlib NM=nm
    unset GNUMAKEFLAGS MAKEFLAGS MAKELEVEL MFLAGS
    sh -ec "$1"
)
ln -sf "tree/$OPTMATRIX_EXE" "$B/program"
# What the build's own tools counted is no training.
[ -z "${OPTMATRIX_INSTRUMENTS-}" ] || rm -rf "$B/profile"
