# `make` builds build/autotester and installs nothing. README.md describes the other targets.

VERSION := 0.2.0
BUILD   ?= build
PREFIX  ?= /usr/local
PYTHON  ?= /usr/bin/python3
JOBS    ?= $(shell nproc)
CFLAGS  ?= -O2 -g -D_FORTIFY_SOURCE=2

# Each library's name for pkg-config, and its oldest usable version. docs/testing.md gives the reasons.
MINIMUMS  := glib-2.0:2.68 libcurl:7.76 jansson:2.14 libmicrohttpd:0.9.72 libgit2:1.5 sqlite3:3.34 \
             libpq:13 libfyaml:0.7.12 libcrypto:3.0 libcmark:0.30
LIBRARIES := $(foreach minimum,$(MINIMUMS),$(firstword $(subst :, ,$(minimum))))
# With these, a call that the oldest GLib lacks is a warning, and one that a later GLib retires is not.
OLDEST_GLIB := -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68
WARNINGS  := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
             -Wno-missing-field-initializers $(if $(WERROR),-Werror)
# Expanded late, so that `make demo` can install pkg-config first.
COMPILE    = -std=gnu11 -D_GNU_SOURCE -DAUTOTESTER_VERSION='"$(VERSION)"' -I. -pthread $(OLDEST_GLIB) \
             $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
LINK       = -pthread -Wl,--as-needed,-z,relro,-z,now $(shell pkg-config --libs $(LIBRARIES))
SANITIZE  := -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
# Unoptimised, since compiling costs the tests more than running does.
ASAN_BUILD = BUILD=$(BUILD)/asan CFLAGS='-O0 -g1 $(SANITIZE)'
# Stories mostly wait, so several share a processor.
STORIES    = $(PYTHON) -m pytest -q -n $$(($(JOBS) * 4))

SOURCES    := $(wildcard base/*.c config/*.c github/*.c jenkins/*.c bot/*/*.c bot/*/*/*.c)
OBJECTS    := $(SOURCES:%.c=$(BUILD)/%.o)
MAIN       := $(BUILD)/bot/cli/main.o
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
SIMULATION := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/simulation/*.c))
RULES      := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/rules/*.c))
C_FILES     = $(shell find base bot config github jenkins tests -name '*.[ch]')
TIDY_FILES ?= $(filter %.c,$(C_FILES))

.PHONY: all libraries bench demo test test-all test-postgres test-extra test-threads fuzz fuzz-build unit check-bugs simulate npm-packages lint-pages lint tidy install deb clean
.SECONDARY:

all: $(BUILD)/autotester

libraries:
	@scripts/check-libraries $(MINIMUMS)

$(BUILD)/%.o: %.c | libraries
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) $(COMPILE) $(WARNINGS) -fstack-protector-strong $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

# It embeds the pages, which neither the compiler's dependency list nor ccache's key covers.
$(BUILD)/bot/web/assets.o: $(wildcard bot/web/pages/*)
$(BUILD)/bot/web/assets.o: export CCACHE_DISABLE := 1
$(BUILD)/bot/web/assets.o: override CFLAGS += -fno-lto

$(BUILD)/libautotester.a: $(filter-out $(MAIN),$(OBJECTS))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/autotester: $(MAIN) $(BUILD)/libautotester.a
	@echo "  LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LINK) -o $@

$(BUILD)/tests/unit/test_%: $(BUILD)/tests/unit/test_%.o $(BUILD)/libautotester.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LINK) -lcmocka -o $@

$(BUILD)/rules: $(RULES) $(BUILD)/tests/bench/queue_model.o $(BUILD)/libautotester.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LINK) -o $@

$(BUILD)/busy-day: $(BUILD)/tests/bench/busy_day.o $(BUILD)/libautotester.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LINK) -o $@

$(BUILD)/merge-queue: $(BUILD)/tests/bench/merge_queue.o $(BUILD)/tests/bench/queue_model.o $(BUILD)/libautotester.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LINK) -o $@

$(BUILD)/simulate: $(SIMULATION) $(BUILD)/libautotester.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LINK) -Wl,--wrap=clock_now_ms,--wrap=file_open,--wrap=db_close -o $@

demo:
	@scripts/install-packages build demo
	@$(MAKE) --no-print-directory -j$(JOBS) all
	@AUTOTESTER=$(abspath $(BUILD))/autotester PYTHONPATH=tests $(PYTHON) -m demo $(if $(KEEP),--keep)

# Which stories run, by the marks of pytest.ini. `MARKS=` is all.
test: MARKS = not slow
test-threads: MARKS = threads

test:
	@scripts/install-packages build demo test
	@$(MAKE) --no-print-directory -j$(JOBS) -Otarget $(ASAN_BUILD) all unit
	AUTOTESTER=$(abspath $(BUILD))/asan/autotester $(STORIES) -m '$(MARKS)' $(PYTEST_FLAGS)

# Each folder of tests/extra needs more than Debian's libraries, or a browser. Its `prepare` script
# installs that, under $(BUILD)/tools where it is not a Debian package.
EXTRA ?= $(notdir $(patsubst %/prepare,%,$(wildcard tests/extra/*/prepare)))

test-all:
	@$(MAKE) --no-print-directory test MARKS=
	@$(MAKE) --no-print-directory test-postgres
	@$(MAKE) --no-print-directory test-extra

# With no sanitizer, for speed: the suite `replicas` runs the same driver under them.
test-postgres:
	@scripts/install-packages build demo test postgres
	@$(MAKE) --no-print-directory -j$(JOBS) all
	AUTOTESTER=$(abspath $(BUILD))/autotester $(STORIES) --postgres tests/stories $(PYTEST_FLAGS)

test-extra:
	@$(MAKE) --no-print-directory -j$(JOBS) $(ASAN_BUILD) all
	@set -e; for suite in $(EXTRA); do TOOLS=$(abspath $(BUILD))/tools tests/extra/$$suite/prepare; done
	TOOLS=$(abspath $(BUILD))/tools AUTOTESTER=$(abspath $(BUILD))/asan/autotester \
	    $(PYTHON) -m pytest -q -n $$(($(JOBS) * 2)) --dist loadfile $(EXTRA:%=tests/extra/%) $(PYTEST_FLAGS)

# On both stores, since only PostgreSQL has the threads for leases and news.
test-threads: export TSAN_OPTIONS = suppressions=$(abspath tests/harness/tsan.supp)
test-threads: export AUTOTESTER = $(abspath $(BUILD))/tsan/autotester
test-threads:
	@scripts/install-packages build demo test postgres
	@$(MAKE) --no-print-directory -j$(JOBS) BUILD=$(BUILD)/tsan CFLAGS='-O0 -g1 -fsanitize=thread' all
	$(STORIES) -m '$(MARKS)' tests/stories $(PYTEST_FLAGS)
	$(STORIES) -m '$(MARKS)' --postgres tests/stories $(PYTEST_FLAGS)

FUZZ_TARGETS ?= $(patsubst tests/extra/fuzz/fuzz_%.c,%,$(wildcard tests/extra/fuzz/fuzz_*.c))
FUZZ_BUILD   ?= $(BUILD)/tools/fuzz
FUZZ_SECONDS ?= 600
FUZZ_SOURCES := $(filter-out bot/%,$(SOURCES)) $(wildcard bot/logs/*.c) \
                $(patsubst %,bot/policy/pull/%.c,command_parser mail prose)

# Not position-independent: clang 14's sanitizer cannot start at some addresses that kernels choose.
$(FUZZ_TARGETS:%=$(BUILD)/tests/extra/fuzz/fuzz_%): $(BUILD)/tests/extra/fuzz/fuzz_%: \
    $(BUILD)/tests/extra/fuzz/fuzz_%.o $(BUILD)/tests/extra/fuzz/fuzz.o $(BUILD)/libautotester.a
	@$(CC) $(CFLAGS) -fsanitize=fuzzer -no-pie $(if $(filter jenkins,$*),-Xlinker --wrap=http_send) $^ $(LINK) -o $@

fuzz-build:
	@$(MAKE) --no-print-directory -j$(JOBS) CC=clang BUILD=$(FUZZ_BUILD) SOURCES='$(FUZZ_SOURCES)' \
	    CFLAGS='-O1 -g $(SANITIZE) -fsanitize=fuzzer-no-link' $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/tests/extra/fuzz/fuzz_%)

fuzz:
	@TOOLS=$(abspath $(BUILD))/tools tests/extra/fuzz/prepare
	@printf '%s\n' $(FUZZ_TARGETS) | xargs -P0 -I{} sh -c \
	    'tests/extra/fuzz/run $(FUZZ_BUILD) $(BUILD)/findings {} -max_total_time=$(FUZZ_SECONDS) 2>$(FUZZ_BUILD)/{}.log \
	     && echo "{}: $$(grep ^Done $(FUZZ_BUILD)/{}.log)" || { tail -n 60 $(FUZZ_BUILD)/{}.log; exit 1; }'

# A target for each program, so that they run side by side.
UNIT_RUNS := $(addsuffix .run,$(BUILD)/simulate $(BUILD)/rules $(UNIT_TESTS))
.PHONY: $(UNIT_RUNS)

unit: check-bugs $(UNIT_RUNS)

check-bugs:
	@tests/rules/plant-bugs --check

$(UNIT_RUNS): %.run: %
	@G_SLICE=always-malloc $<

HISTORIES ?= 1000
SEED      ?= 1

simulate: $(BUILD)/simulate
	$< $(HISTORIES) $(SEED)

bench:
	@scripts/install-packages build demo bench postgres
	@$(MAKE) --no-print-directory -j$(JOBS) all $(BUILD)/busy-day $(BUILD)/merge-queue
	@AUTOTESTER=$(abspath $(BUILD))/autotester PYTHONPATH=tests $(PYTHON) -m bench $(MEASURES)

node_modules/.package-lock.json: package-lock.json
	@command -v npm >/dev/null || scripts/install-packages nodejs npm
	npm ci --ignore-scripts --no-audit --no-fund

npm-packages: node_modules/.package-lock.json

lint-pages: npm-packages
	npm run --silent lint

lint: lint-pages tidy
	clang-format --dry-run -Werror $(C_FILES)
	$(PYTHON) -m flake8
	shellcheck $$(grep -rlE '^#!.*(bash|/sh)$$' .ci scripts tests deploy)
	scripts/check-includes

# With its default of 225,000 nodes a function, the analyzer would take a quarter of CI's time.
ANALYZER := -Xclang -analyzer-config -Xclang max-nodes=50000

tidy:
	@printf '%s\n' $(TIDY_FILES) | xargs -P$(JOBS) -I{} clang-tidy --quiet {} -- $(COMPILE) $(ANALYZER) -fno-caret-diagnostics

install: all
	install -D -m 755 $(BUILD)/autotester $(DESTDIR)$(PREFIX)/bin/autotester
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/doc/autotester README.md LICENSE
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/doc/autotester/docs docs/*.md
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/doc/autotester/docs/images docs/images/*
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/doc/autotester/config/examples config/examples/*
	find deploy -type f ! -path 'deploy/debian/*' ! -name '*.1' \
	    -exec install -D -m 644 {} $(DESTDIR)$(PREFIX)/share/doc/autotester/{} ';'
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/man/man1 deploy/autotester.1
	install -D -m 644 deploy/systemd/autotester.sysusers $(DESTDIR)$(PREFIX)/lib/sysusers.d/autotester.conf
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/lib/systemd/system deploy/systemd/autotester.service
	sed -i 's|=/usr/bin/|=$(PREFIX)/bin/|' $(DESTDIR)$(PREFIX)/lib/systemd/system/autotester.service

deb:
	@scripts/install-packages build debhelper
	@$(MAKE) --no-print-directory -j$(JOBS) all
	@deploy/debian/build $(VERSION) $(BUILD)

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(UNIT_TESTS:=.d) $(RULES:.o=.d) $(SIMULATION:.o=.d) $(wildcard $(BUILD)/tests/extra/fuzz/*.d $(BUILD)/tests/bench/*.d)
