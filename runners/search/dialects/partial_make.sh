#!/bin/sh
# GCC's parallel link hands its partitions to $MAKE, as a makefile with a command for each. This one
# runs only those whose input has a section of a wanted function, and so the link then fails.
here=${0%/*} count=0 previous=''
[ "$1" = -f ] || exit 0
sed -n "/'-fltrans'/s/^	@//p" "$2" | while read -r command; do
    eval "set -- $command"
    for word; do [ "$previous" != -o ] || output=$word; previous=$word; done
    grep -qaFf "$here/sections" "$word" || continue
    count=$((count + 1))
    "$@" && mv "$output" "$here/$count.part.o" && continue
    rm -f "$here"/*.part.o
    exit 1
done
