## What the wrapper of a measured build and that of an export must do alike. The script defines
## `ask`, which runs the real C compiler with one option.
# shellcheck shell=sh disable=SC2034
# The tool that this was called as.
name=${0##*/}
case ${name%-[0-9]*} in
ar | *-ar) tool='ar' ;;
*ranlib) tool=ranlib ;;
nm | *-nm) tool='nm' ;;
*++) tool=c++ ;;
*fortran | *f77 | *f95) tool=fortran ;;
*) tool=cc ;;
esac

# Becomes the archiver that reads the LTO objects of the family $1, if any.
exec_archiver() {
    family=$1 && shift
    case $family in
    clang) exec "$(ask "-print-prog-name=llvm-$tool")" "$@" ;;
    gcc)
        plugin=$(ask -print-file-name=liblto_plugin.so)
        [ -f "$plugin" ] || plugin=$(dirname "$(ask -print-prog-name=lto-wrapper)")/$plugin
        exec $tool "$@" --plugin "$plugin"
        ;;
    *) exec $tool "$@" ;;
    esac
}

# Sets from a compiler's arguments: has_input, links, prints, output and no_lto.
read_call() {
    has_input='' links=yes prints='' output='' previous='' no_lto='' objects=''
    for word; do
        case $word in
        -fno-lto) no_lto=$word ;;
        -flto | -flto=*) no_lto='' ;;
        [!-]*.[oa]) has_input=yes objects=yes ;;
        -L*) objects=yes ;;
        -c | -S | -fsyntax-only) links='' ;;
        -E | -M | -MM) links='' prints=yes ;;
        -print-* | --print-* | -dump[mv]*) prints=yes ;;
        - | [!-]*) has_input=yes ;;
        -o?*) output=${word#-o} ;;
        esac
        [ "$previous" != -o ] || output=$word
        previous=$word
    done
    # A file that the project keeps out of LTO stays out. A link of objects must still read the others.
    [ -z "$links" ] || [ -z "$objects" ] || no_lto=''
}

# Whether a folder and arguments are those of a build system's own test program. It gets neither LTO
# nor PGO, so that every build is configured alike.
is_probe() {
    case $* in
    *conftest* | */CMakeTmp/* | */CMakeScratch/* | */CompilerId* | *meson-private/*) ;;
    *) false ;;
    esac
}

# A configure script takes any message for failure, so those that the added flags draw are dropped.
drop_notes() { grep -avE '^BISECT: |: note: (dis|en)able pass |: (remark|optimized|missed): ' >&2 || true; }
exec_probe() {
    { said=$("$@" 2>&1 >&3); } 3>&1
    status=$?
    [ -z "$said" ] || printf '%s\n' "$said" | drop_notes
    exit $status
}
