## Splits what a full LTO link has optimised into function.bc, with the functions whose names match
## $1, and rest.bc. LLVM's programs are in $2. A table of a function's labels must go with it.
# shellcheck shell=sh
PATH=$2:$PATH names="^($1)(\\..*)?\$"
opt -strip-debug program.0.5.precodegen.bc -o all.bc && rm program* kept* || exit
for tables in "--rglob=$names" ''; do
    set -- all.bc "--rfunc=$names" ${tables:+"$tables"}
    llvm-extract "$@" -o function.bc && exec llvm-extract --delete "$@" -o rest.bc
done
exit 1
