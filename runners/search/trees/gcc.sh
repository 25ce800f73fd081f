# shellcheck shell=sh
# GCC: one stage, for this machine's own target, with the languages and libraries that are needed.

prerequisites() {
    program c++ g++
    program make make
    program flex flex
    program bison bison
    header gmp.h libgmp-dev
    header mpfr.h libmpfr-dev
    header mpc.h libmpc-dev
}

build() {
    languages=c libraries=libgcc
    # From GCC 16 on every link names libatomic, even those that configure the other libraries.
    if grep -qs atomic_asneeded ../source/libatomic/Makefile.in; then libraries="$libraries libatomic"; fi
    if needs c++; then languages=$languages,c++ libraries="$libraries libstdc++-v3"; fi
    if needs fortran; then languages=$languages,fortran libraries="$libraries libquadmath libgfortran"; fi
    if needs openmp; then libraries="$libraries libgomp"; fi
    lto=--disable-lto
    if needs lto; then lto=--enable-lto; fi
    # How the compiler was compiled changes its speed, and not the code that it makes.
    host=-O0
    if needs speed; then host=-O2; fi

    (cd ../source && sh contrib/gcc_update --touch)
    # The makefiles follow changes to sources, but not to what configure found or to moved files.
    shape=$(cd ../source && { ls gcc; cat gcc/BASE-VER gcc/config.gcc configure ./*/configure; } | cksum)
    if [ "$shape" != "$(cat shape 2> /dev/null)" ]; then
        find . -mindepth 1 -delete
        # shellcheck disable=SC2086 # DEFAULTS is a list
        ../source/configure --prefix="$WORK/installed" --enable-languages=$languages $lto $DEFAULTS \
            --disable-bootstrap --disable-multilib --enable-checking=release --disable-werror \
            --disable-nls --disable-analyzer --disable-plugin --disable-decimal-float \
            --disable-libsanitizer --disable-libstdcxx-pch --without-isl MAKEINFO=true \
            CFLAGS=$host CXXFLAGS=$host CFLAGS_FOR_BUILD=-O0 CXXFLAGS_FOR_BUILD=-O0 \
            CFLAGS_FOR_TARGET=-O2 CXXFLAGS_FOR_TARGET=-O2
        echo "$shape" > shape
    fi
    # Nothing tells make that the libraries were compiled by the last commit's compiler.
    for made in ./*/libgcc; do [ ! -d "$made" ] || rm -rf "${made%/*}"; done
    make -j"$JOBS" MAKEINFO=true all-gcc
    for library in $libraries; do make -j"$JOBS" MAKEINFO=true "all-target-$library"; done
    make MAKEINFO=true install-strip-gcc
    for library in $libraries; do make MAKEINFO=true "install-target-$library"; done
}
