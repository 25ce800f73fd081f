# shellcheck shell=sh
# LLVM: Clang for this machine's own target, with LLD, OpenMP and the profile tools where they are needed.

prerequisites() {
    program c++ g++
    program cmake cmake
    program ninja ninja-build
    program python3 python3
}

build() {
    projects=clang runtimes='' parts='install-clang install-clang-resource-headers'
    if needs lto || needs lld; then projects="$projects;lld" parts="$parts install-lld"; fi
    if needs lto; then parts="$parts install-llvm-ar install-llvm-ranlib install-llvm-nm"; fi
    if needs pgo; then runtimes=compiler-rt parts="$parts install-llvm-profdata"; fi
    if needs openmp; then runtimes=${runtimes:+$runtimes;}openmp; fi
    if [ "$runtimes" ]; then parts="$parts install-runtimes"; fi
    cmake -G Ninja ../source/llvm -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$WORK/installed" \
        -DLLVM_ENABLE_PROJECTS="$projects" -DLLVM_ENABLE_RUNTIMES="$runtimes" \
        -DLLVM_TARGETS_TO_BUILD=host -DLLVM_APPEND_VC_REV=OFF -DLLVM_PARALLEL_LINK_JOBS=2 \
        -DLLVM_INCLUDE_TESTS=OFF -DLLVM_INCLUDE_EXAMPLES=OFF -DLLVM_INCLUDE_BENCHMARKS=OFF \
        -DCLANG_ENABLE_STATIC_ANALYZER=OFF -DCLANG_ENABLE_ARCMT=OFF \
        -DCOMPILER_RT_BUILD_SANITIZERS=OFF -DCOMPILER_RT_BUILD_XRAY=OFF \
        -DCOMPILER_RT_BUILD_LIBFUZZER=OFF -DCOMPILER_RT_BUILD_MEMPROF=OFF \
        -DCOMPILER_RT_BUILD_ORC=OFF -DCOMPILER_RT_BUILD_CTX_PROFILE=OFF \
        -DOPENMP_ENABLE_LIBOMPTARGET=OFF -DLLVM_ENABLE_PER_TARGET_RUNTIME_DIR=OFF
    # shellcheck disable=SC2086 # a list
    ninja -j"$JOBS" $parts
}
