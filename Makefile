# Builds, runs and tests Assay. `make help` lists the targets.

BUILD  ?= build
DATA   ?= ../shared/data
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3
PREFIX ?= /usr/local
JOBS   := $(shell nproc)
# The version of the library that tests/real compares the tokenizers with.
TOKENIZERS := 0.23.3

LIBRARIES := ncursesw sqlite3 libcjson icu-uc icu-i18n libxxhash zlib inih md4c
# Compiled against, and loaded at first use.
LOADED    := libarchive libxml-2.0
# Without Pango, all text is drawn in cells.
OPTIONAL   = $(shell pkg-config --exists pangocairo && echo pangocairo)
STRICT    := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla
SANITIZE  := -O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
# The macro is gcc's, and has the arenas poison their gaps.
FUZZ      := $(SANITIZE) -fsanitize=fuzzer-no-link -D__SANITIZE_ADDRESS__

# Expanded late, since set-up may have to install pkg-config first. Scores must not depend on the
# processor, so multiplications and additions are never fused.
COMPILE = -std=c11 -D_GNU_SOURCE -ffp-contract=off -Iinclude -Isrc $(LIBRARY_FLAGS)
LIBRARY_FLAGS = $(eval LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I $(LIBRARIES) $(LOADED) $(OPTIONAL))))$(LIBRARY_FLAGS)
LINK = -Wl,--as-needed $(shell pkg-config --libs $(LIBRARIES)) -lcsv -lm -pthread

SOURCES    := $(filter-out src/cli/main.c,$(sort $(shell find src -name '*.c')))
OBJECTS    := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/assets.o
ASSETS     := $(sort $(shell find assets sample-data -type f -not -path 'assets/training/*' 2>/dev/null) $(wildcard docs/*.md) README.md)
SUPPORT    := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
DRIVERS    := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/drivers/*.c))
SHIMS      := $(patsubst %.c,$(BUILD)/%.so,$(wildcard tests/shims/*.c))
REPLAYS    := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/targets/*.c))
FUZZING    := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/fuzz/*.c))
PYTEST      = ASSAY_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -c tests/pytest.ini
# Debian's zsh looks in vendor-completions for packages' files, and in site-functions for all others.
ZSH_FOLDER  = $(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)
MAN_PAGE    = $(DESTDIR)$(PREFIX)/share/man/man1/assay.1
BASH_SCRIPT = $(DESTDIR)$(PREFIX)/share/bash-completion/completions/assay
ZSH_SCRIPT  = $(DESTDIR)$(PREFIX)/share/zsh/$(ZSH_FOLDER)/_assay
EXAMPLES    = $(DESTDIR)$(PREFIX)/share/doc/assay/examples
INSTALL_HELP = install -D -m 644 /dev/null "$(2)" && $(BUILD)/assay help --format $(1) > "$(2)"
AGAIN       = $(MAKE) --no-print-directory -s -j$(JOBS)

.PHONY: all help run docs install uninstall deb test test-real test-sanitized test-programs bench fuzz fuzzers lint format compile-flags clean FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: ## Install the missing packages and build build/assay
	@.ci/setup build
	@$(AGAIN) $(BUILD)/assay

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' Makefile | expand -t 16

run: all ## Build, then open the tour
	@$(BUILD)/assay demo

docs: all ## Generate docs/keys.md and docs/options.md from the code's tables
	$(BUILD)/assay help --format keys > $(BUILD)/keys.md
	$(BUILD)/assay help --format options > $(BUILD)/options.md
	cp $(BUILD)/keys.md $(BUILD)/options.md docs/

install: all ## Install under DESTDIR and PREFIX (/usr/local)
	install -D -m 755 $(BUILD)/assay "$(DESTDIR)$(PREFIX)/bin/assay"
	$(call INSTALL_HELP,man,$(MAN_PAGE))
	$(call INSTALL_HELP,bash,$(BASH_SCRIPT))
	$(call INSTALL_HELP,zsh,$(ZSH_SCRIPT))
	install -D -m 644 -t "$(EXAMPLES)" $(wildcard docs/examples/*.*)

uninstall: ## Remove what install put there
	rm -f "$(DESTDIR)$(PREFIX)/bin/assay" "$(MAN_PAGE)" "$(BASH_SCRIPT)" "$(ZSH_SCRIPT)"
	rm -rf "$(DESTDIR)$(PREFIX)/share/doc/assay"

deb: DEB_FOLDER ?= $(BUILD)
deb: all ## Make build/assay_VERSION_ARCH.deb
	@.ci/setup deb
	@rm -rf "$(DEB_FOLDER)/deb"
	@$(AGAIN) -o all install PREFIX=/usr DESTDIR="$(DEB_FOLDER)/deb/debian/assay"
	@.ci/deb "$$(realpath "$(DEB_FOLDER)")"

test: test-programs ## Run the tests
	@$(PYTEST) -n $(JOBS) tests/test_unit.py tests/fuzz tests/cli tests/screen

# A fixed address spares each of the thousands of starts a sixth of its time.
test-sanitized: ## Run the tests under ASan and UBSan
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitized CFLAGS="$(SANITIZE)" LDFLAGS=-no-pie

test-real: test-programs ## Check the published figures on the real data in DATA
	@$(AGAIN) $(BUILD)/reference/packages/tokenizers-$(TOKENIZERS).dist-info || echo "Without it, the tokenizers are not compared."
	@command -v llama-server >/dev/null || $(AGAIN) $(BUILD)/reference/llama/bin/llama-server || echo "Without llama-server, no real endpoint is tried."
	@command -v duckdb >/dev/null || $(AGAIN) $(BUILD)/reference/duckdb/bin/duckdb || echo "Without duckdb, no Parquet file is read."
	@ASSAY_DATA=$(abspath $(DATA)) $(PYTEST) -n $(JOBS) tests/real

bench: test-programs ## Run the benchmarks (ONLY=name runs one)
	@.ci/setup bench
	@ASSAY_BUILD=$(abspath $(BUILD)) ASSAY_DATA=$(abspath $(DATA)) PYTHONPATH=tests $(PYTHON) -m bench $(ONLY)

fuzz: SECONDS ?= 600
fuzz: ## Fuzz each parser for SECONDS of processor time (ONLY=name fuzzes one)
	@.ci/setup build test fuzz
	@$(AGAIN) fuzzers BUILD=$(BUILD)/fuzz CC=clang CFLAGS="$(FUZZ)"
	@ASSAY_BUILD=$(abspath $(BUILD))/fuzz PYTHONPATH=tests $(PYTHON) -m fuzz $(SECONDS) $(ONLY)

fuzzers: $(REPLAYS:=-fuzzer)

test-programs:
	@.ci/setup build test deb
	@$(AGAIN) $(BUILD)/assay $(UNIT_TESTS) $(DRIVERS) $(SHIMS) $(REPLAYS)

lint: ## Run the linters and the layer check
	@.ci/setup build test lint
	@.ci/lint

format: ## Format the C and Python files
	@.ci/lint --fix

compile-flags:
	@echo $(COMPILE)

clean: ## Remove what was built
	rm -rf $(BUILD)

$(BUILD)/reference/packages/tokenizers-%.dist-info:
	$(PYTHON) -m venv $(BUILD)/reference/venv
	$(BUILD)/reference/venv/bin/pip install --quiet --no-deps --only-binary :all: --upgrade --target $(@D) tokenizers==$*

$(BUILD)/reference/duckdb/bin/duckdb:
	$(PYTHON) -m venv $(BUILD)/reference/duckdb
	$(@D)/pip install --quiet --only-binary :all: duckdb-cli

$(BUILD)/reference/llama/bin/llama-server:
	micromamba create --quiet --yes --prefix $(abspath $(BUILD))/reference/llama --channel conda-forge 'llama.cpp=*=cpu*'

$(BUILD)/assay: $(BUILD)/src/cli/main.o $(BUILD)/libassay.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK)

$(BUILD)/libassay.a: $(OBJECTS) $(BUILD)/inputs.txt
	@rm -f $@
	$(AR) qcsT $@ $(OBJECTS)

$(BUILD)/src/%.o: src/%.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(STRICT) $(WERROR) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# Changes when a file is added or removed, which no time stamp shows.
$(BUILD)/inputs.txt: FORCE
	@mkdir -p $(@D)
	@echo $(SOURCES) $(ASSETS) | cmp -s - $@ || echo $(SOURCES) $(ASSETS) > $@

$(BUILD)/assets.o: src/base/embed.sh $(ASSETS) $(BUILD)/inputs.txt
	sh src/base/embed.sh $(ASSETS) > $(BUILD)/assets.c
	CCACHE_DISABLE=1 $(CC) $(COMPILE) $(CFLAGS) -c -o $@ $(BUILD)/assets.c

$(BUILD)/tests/%.o: tests/%.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE) -Itests -Wall -Werror=implicit-function-declaration $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# Never sanitized, since it is loaded before the sanitizers' own library.
$(BUILD)/tests/shims/%.so: tests/shims/%.c
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE -Wall -O1 -shared -fPIC -o $@ $<

$(UNIT_TESTS) $(DRIVERS): %: %.o $(SUPPORT) $(BUILD)/libassay.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LINK) -lcmocka

$(BUILD)/tests/drivers/more_tasks $(BUILD)/tests/drivers/tiny_verifier: $(BUILD)/src/cli/main.o
$(BUILD)/tests/drivers/annotator: $(BUILD)/tests/drivers/more_tasks.o

$(REPLAYS): %: %.o $(filter-out %/engine.o,$(FUZZING)) $(SUPPORT) $(BUILD)/libassay.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK) -lcmocka

$(REPLAYS:=-fuzzer): %-fuzzer: %.o $(filter-out %/replay.o,$(FUZZING)) $(SUPPORT) $(BUILD)/libassay.a
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(LINK) -lcmocka

-include $(REPLAYS:=.d) $(FUZZING:.o=.d)
-include $(OBJECTS:.o=.d) $(BUILD)/src/cli/main.d $(SUPPORT:.o=.d) $(UNIT_TESTS:=.d) $(DRIVERS:=.d)
