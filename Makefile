# `make help` lists the targets.
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
# For the tool and its tests, but not the launcher, whose size is the floor of every memory reading.
SANITIZE ?=

# One job for each CPU, unless two goals could get in each other's way.
ifeq ($(MAKELEVEL)$(word 2,$(filter-out deps,$(MAKECMDGOALS))),0)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-print-directory

# One short line for each file, or with V=1 the whole command.
say = $(if $(filter 1,$(V)),,@echo '$(1) $(2)';)

GLIB = 2.74
LIBRARIES = 'glib-2.0 >= $(GLIB)' 'libconfig >= 1.5' 'hwloc >= 2.4' 'libdw >= 0.171' libelf \
	'sqlite3 >= 3.25' 'jansson >= 2.13' yaml-0.1
# Expanded when first used, which may be after `deps` has installed them. With a later GLib, a call
# that the earliest lacks draws a warning.
library_flags = $(patsubst -I%,-isystem %,$(or $(shell pkg-config --print-errors --cflags $(LIBRARIES)), \
	$(error a library is missing or too old; see docs/machines.md))) \
	$(foreach bound,MIN_REQUIRED MAX_ALLOWED,-DGLIB_VERSION_$(bound)=GLIB_VERSION_$(subst .,_,$(GLIB)))
LIBRARY_FLAGS = $(eval LIBRARY_FLAGS := $(library_flags))$(LIBRARY_FLAGS)
LIBRARY_LIBS = $(shell pkg-config --libs $(LIBRARIES)) -lpfm -liberty -lm
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat-security
LANGUAGE = -std=gnu11 -D_GNU_SOURCE -DG_LOG_DOMAIN='"optmatrix"' -I. $(WARNINGS)
PATHS = -DLAUNCHER_PATH='"$(BUILD)/launcher"'

sources_in = $(sort $(shell find $(1) -name '*.c'))
objects_of = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
LAUNCHER_SOURCES := $(call sources_in,runners/process/launcher)
CLOCK_SOURCE := runners/process/preload/clock.c
CORE_SOURCES := $(filter-out $(LAUNCHER_SOURCES) $(CLOCK_SOURCE),$(call sources_in,matrix runners reports))
CLI_SOURCES := $(call sources_in,cli)
SUPPORT_SOURCES := $(call sources_in,tests/support)
BENCH_SOURCES := $(call sources_in,tests/bench)
APART_SOURCES := tests/fuzz/main.c tests/pmu/init.c tests/sanitizers/interning.c
TEST_SOURCES := $(filter-out tests/programs/% $(APART_SOURCES) $(BENCH_SOURCES) $(SUPPORT_SOURCES),$(call sources_in,tests))
SOURCES := $(LAUNCHER_SOURCES) $(CLOCK_SOURCE) $(CORE_SOURCES) $(CLI_SOURCES) $(SUPPORT_SOURCES) $(TEST_SOURCES) \
	$(BENCH_SOURCES) $(APART_SOURCES)
EMBEDDED := $(sort $(shell find cli matrix runners reports -name '*.sh' -o -name '*.awk' -o -name '*.css' -o -name '*.txt'))
CORE := $(call objects_of,$(CORE_SOURCES) $(BUILD)/embedded.c $(if $(SANITIZE),tests/sanitizers/interning.c))

# `make -j deps demo` must not compile before the packages are there.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))
BUILD_PACKAGES = gcc make pkg-config libc6-dev libglib2.0-dev libconfig-dev libhwloc-dev libpfm4-dev \
	libdw-dev libelf-dev libiberty-dev libsqlite3-dev libjansson-dev libyaml-dev
TEST_PACKAGES = check g++ libbenchmark-dev gcc-aarch64-linux-gnu libc6-dev-arm64-cross \
	gfortran clang lld llvm libclang-rt-dev cmark-gfm sqlite3 hwloc-nox procps \
	bsdutils util-linux git cmake meson ninja-build autoconf automake libtool ccache cvise valgrind locales \
	linux-perf/linux-tools-generic binutils-gold bolt-19 libbolt-19-dev mold llvm-19-tools xz-utils \
	gcc-11 g++-11 gcc-12 g++-12 clang-19 lld-19 llvm-19 libclang-rt-19-dev
SLURM_PACKAGES = slurmctld slurmd slurm-client munge
LINT_PACKAGES = clang-format clang-tidy shellcheck
BENCH_PACKAGES = hyperfine time lz4
REAL_PACKAGES = dpkg-dev libevent-dev clang-16 duktape-dev googletest tcl
PMU_PACKAGES = qemu-system-arm gcc-aarch64-linux-gnu libc6-dev-arm64-cross cpio \
	debian-installer-12-netboot-arm64
wanted_if = $(if $(filter $(1),$(MAKECMDGOALS)),$(2))
# Alone, `deps` installs for all of the everyday targets; with others, only what those need.
PACKAGES = $(BUILD_PACKAGES) \
	$(if $(filter-out deps,$(MAKECMDGOALS)),,$(TEST_PACKAGES) $(LINT_PACKAGES)) \
	$(call wanted_if,check check-long check-sanitizers check-real check-slurm bench lint fuzz,$(TEST_PACKAGES)) \
	$(call wanted_if,check-pmu,$(PMU_PACKAGES)) $(call wanted_if,deb dist check-install,dpkg-dev git) \
	$(call wanted_if,demo,valgrind) $(call wanted_if,check-slurm,$(SLURM_PACKAGES)) \
	$(call wanted_if,lint,$(LINT_PACKAGES)) $(call wanted_if,bench,$(BENCH_PACKAGES)) \
	$(call wanted_if,check-real bench,$(REAL_PACKAGES))

.PHONY: all help deps demo check check-sanitizers check-real check-slurm bench lint lint-format \
	lint-warnings lint-includes lint-scripts programs format install uninstall clean \
	released check-long check-both check-install check-pmu fuzz dist deb
.DELETE_ON_ERROR:

all: $(BUILD)/optmatrix ## build the tool

help: ## show this list
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 18

deps: ## install the Debian packages that are missing
	@sh .ci/install-packages $(sort $(PACKAGES))

demo: $(BUILD)/optmatrix ## find the regression in configs/mcf, and prove its cause
	@$(BUILD)/optmatrix run --why --time-limit 85 configs/mcf/mcf.cfg

check: $(BUILD)/optmatrix $(BUILD)/tests ## run the tests
	@$(BUILD)/tests

check-long: $(BUILD)/optmatrix $(BUILD)/tests released ## test build systems, searches and kills
	@$(BUILD)/tests long

# The first release, to write results folders of format 1. Without history their tests are skipped.
RELEASE = 48f768f
released: | $(AFTER_DEPS)
	@if [ ! -x build/released/build/optmatrix ] && git cat-file -e $(RELEASE) 2>/dev/null; then \
		mkdir -p build/released && git archive $(RELEASE) | tar -xC build/released && \
		$(MAKE) -s -C build/released BUILD=build CFLAGS=-O0 SANITIZE= build/optmatrix; \
	fi

check-sanitizers: | $(AFTER_DEPS) ## run the tests under ASan and UBSan
	G_SLICE=always-malloc $(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g1' \
		SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all' check-both

check-both: $(BUILD)/optmatrix $(BUILD)/tests released
	@$(BUILD)/tests; status=$$?; $(BUILD)/tests long && exit $$status

check-real: $(BUILD)/optmatrix $(BUILD)/tests ## run the large experiments and check their answers
	@$(BUILD)/tests real

check-slurm: $(BUILD)/optmatrix $(BUILD)/tests ## test --slurm on a private two-node cluster
	@sh .ci/with-slurm $(BUILD)/tests slurm

check-install: | $(AFTER_DEPS) ## test installing from a tarball, a clone and a package
	@MAKEFLAGS= bash .ci/check-install

check-pmu: | $(AFTER_DEPS) ## test the counters and the sampler on an emulated Arm PMU
	@sh .ci/check-pmu $(BUILD)/pmu

FUZZ_SECONDS = 600
fuzz: | $(AFTER_DEPS) ## fuzz each parser for FUZZ_SECONDS; ONLY=name for one
	@$(MAKE) -s BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g' \
		SANITIZE='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' $(BUILD)/fuzz/fuzzer
	@sh .ci/fuzz $(BUILD)/fuzz/fuzzer $(FUZZ_SECONDS) $(ONLY)

bench: $(BUILD)/optmatrix $(BUILD)/bench released ## measure accuracy and cost; ONLY=name for one part, CASES=name for one of why
	@$(BUILD)/bench $(ONLY)

$(BUILD)/objects/%.o: %.c Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(call say,CC,$<) $(CC) $(LANGUAGE) $(PATHS) $(LIBRARY_FLAGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZE) -MMD -MP -c $< -o $@

$(BUILD)/launcher: $(LAUNCHER_SOURCES) $(wildcard runners/process/launcher/*.h) Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(call say,LD,$@) $(CC) $(LANGUAGE) $(CPPFLAGS) $(filter-out -fsanitize%,$(CFLAGS) $(LDFLAGS)) $(LAUNCHER_SOURCES) -o $@

# Always optimised: it runs inside the programs that are measured.
$(BUILD)/launcher-clock.so: $(CLOCK_SOURCE) runners/process/launcher/protocol.h Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(call say,LD,$@) $(CC) $(LANGUAGE) $(CPPFLAGS) $(filter-out -fsanitize%,$(CFLAGS) $(LDFLAGS)) -O2 -shared -fPIC \
		-ftls-model=initial-exec $< -ldl -o $@

$(BUILD)/objects/runners/process/launcher.o: $(BUILD)/launcher $(BUILD)/launcher-clock.so

# See matrix/embedded.h.
$(BUILD)/embedded.c: $(EMBEDDED) Makefile
	@mkdir -p $(@D)
	@{ echo 'const unsigned char embedded_files[] = {'; \
		for file in $(EMBEDDED); do printf '%s\0' $$file; cat $$file; printf '\0'; done | \
		od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'; echo '0};'; } >$@

LINK = $(call say,LD,$@) $(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) $^ $(LIBRARY_LIBS) $(LDLIBS) -o $@
$(BUILD)/optmatrix: $(call objects_of,$(CLI_SOURCES)) $(CORE)
	$(LINK)
$(BUILD)/tests: $(call objects_of,$(TEST_SOURCES) $(SUPPORT_SOURCES)) $(CORE)
	$(LINK) $(shell pkg-config --libs check)
$(BUILD)/bench: $(call objects_of,$(BENCH_SOURCES) $(SUPPORT_SOURCES)) $(CORE)
	$(LINK)

$(BUILD)/fuzzer: $(call objects_of,tests/fuzz/main.c tests/support/parsers.c) $(CORE)
	$(LINK) -fsanitize=fuzzer

programs: $(BUILD)/optmatrix $(BUILD)/tests $(BUILD)/bench $(call objects_of,$(APART_SOURCES))

ALL_C = $(shell find matrix runners reports cli tests configs -name '*.[ch]')
TIDY := $(addprefix tidy/,$(SOURCES))
.PHONY: $(TIDY)

lint: lint-format lint-includes lint-scripts lint-warnings $(TIDY) ## format, warnings, clang-tidy, includes

lint-format: | $(AFTER_DEPS)
	@clang-format --dry-run --Werror $(ALL_C)

lint-includes:
	@sh .ci/check-includes

lint-scripts: | $(AFTER_DEPS)
	@shellcheck $(filter-out .ci/allowed-skips,$(wildcard .ci/*)) $(filter %.sh,$(EMBEDDED)) packaging/make-*
	@shellcheck --shell=bash packaging/*.bash

# A folder of its own, unless the usual one is known to be empty.
STRICT_BUILD = $(BUILD)/strict-gcc
lint-warnings: | $(AFTER_DEPS)
	@$(MAKE) -s BUILD=$(STRICT_BUILD) CC=gcc CFLAGS='-O2 -g -Werror' programs
	@$(MAKE) -s BUILD=$(BUILD)/strict-clang CC=clang CFLAGS='-O0 -Werror' programs

# How many states the analyser explores in each function. Its own 225000 take three times as long.
ANALYSER_STATES = 75000
$(TIDY): tidy/%: | $(AFTER_DEPS)
	@clang-tidy --quiet $* -- $(LANGUAGE) $(PATHS) $(LIBRARY_FLAGS) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=$(ANALYSER_STATES)

format: ## rewrite the sources in the project's style
	clang-format -i $(ALL_C)

$(BUILD)/optmatrix.1: $(BUILD)/optmatrix packaging/make-man
	sh packaging/make-man $< >$@

SHARE = $(DESTDIR)$(PREFIX)/share
install: $(BUILD)/optmatrix $(BUILD)/optmatrix.1 ## install under DESTDIR and PREFIX
	install -D -m 755 $(BUILD)/optmatrix "$(DESTDIR)$(PREFIX)/bin/optmatrix"
	install -D -m 644 -t "$(SHARE)/man/man1" $(BUILD)/optmatrix.1
	install -D -m 644 packaging/optmatrix.bash "$(SHARE)/bash-completion/completions/optmatrix"
	install -D -m 644 -t "$(SHARE)/doc/optmatrix" README.md CHANGELOG.md
	install -D -m 644 -t "$(SHARE)/doc/optmatrix/docs" docs/*
	for file in configs/*/*.*; do \
		install -D -m 644 $$file "$(SHARE)/doc/optmatrix/examples/$${file#configs/}" || exit; \
	done

uninstall: ## undo install
	rm -f "$(DESTDIR)$(PREFIX)/bin/optmatrix" "$(SHARE)/man/man1/optmatrix.1" \
		"$(SHARE)/bash-completion/completions/optmatrix"
	rm -rf "$(SHARE)/doc/optmatrix"

VERSION = $(shell sed -n 's/.*VERSION "\(.*\)"/\1/p' matrix/version.h)
dist: | $(AFTER_DEPS) ## pack the last commit as a tarball
	@mkdir -p $(BUILD)
	git archive --prefix=optmatrix-$(VERSION)/ -o $(BUILD)/optmatrix-$(VERSION).tar.gz HEAD

deb: $(BUILD)/optmatrix ## build a Debian package
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s install DESTDIR="$(abspath $(BUILD))/deb" PREFIX=/usr
	@sh packaging/make-deb $(BUILD)/deb $(VERSION)

clean: ## remove what was built
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(call objects_of,$(SOURCES)))
