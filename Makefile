# GNU make. Run ./configure first; everything that is made goes under build/.
VERSION = 0.2.0
BUILD = build
# Builds that differ only in where they are installed can share their objects.
SHARED = $(BUILD)

ifneq ($(filter-out clean dist,$(or $(MAKECMDGOALS),all)),)
include build/config.mk
endif
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell getconf _NPROCESSORS_ONLN) --no-print-directory
endif

bindir = $(prefix)/bin
datadir = $(prefix)/share/hookline
docdir = $(prefix)/share/doc/hookline
mandir = $(prefix)/share/man
completiondir = $(prefix)/share/bash-completion/completions

WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wvla
FORTIFY = $(if $(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS)),, \
	$(if $(filter-out -O0,$(filter -O%,$(CFLAGS))),-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2))
LANGUAGE = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Ilib -I$(SHARED)/include $(LIBRARY_CFLAGS)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(FORTIFY) $(HARDEN_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(EXTRA)
LINK = $(CC) $(CFLAGS) $(EXTRA) $(HARDEN_LDFLAGS) $(LDFLAGS)
BUILT = const char built_version[] = "$(VERSION)", built_datadir[] = "$(datadir)", \
	built_sysconfdir[] = "$(sysconfdir)";
SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -O1

SOURCES = $(wildcard bin/*.c lib/*/*.c)
OBJECTS = $(SOURCES:%.c=$(SHARED)/obj/%.o)
MEMBERS = $(filter $(SHARED)/obj/lib/%,$(OBJECTS)) $(BUILD)/built.o
PROGRAMS = $(patsubst bin/%.c,%,$(wildcard bin/*.c)) $(patsubst bin/%.sh,%,$(wildcard bin/*.sh))
# Data is kept with its subject: lib/SUBJECT/FOLDER/... is installed as share/hookline/FOLDER/...
DATA = $(shell find lib -mindepth 3 -type f | cut -d/ -f3-)
BRIEFS = $(patsubst cron/%,briefs/%,$(wildcard cron/*.md))
EXAMPLES = $(shell find examples cron -type f)
PAGES = $(notdir $(wildcard man/*.[157]))
EMBEDDED = $(patsubst lib/%,$(SHARED)/include/%.inc,$(wildcard $(addprefix lib/*/*.,conf md html css js svg png)))

all: $(PROGRAMS:%=$(BUILD)/bin/%) $(addprefix $(BUILD)/share/hookline/,$(DATA) $(BRIEFS))

build/config.mk:
	@echo 'make: run ./configure first (or ./configure --install-deps)' >&2; exit 1

# $(call remember,FILE,VARIABLE) keeps a value in a file that is rewritten only when the value changes.
define remember
ifneq ($$(shell cat $1 2>/dev/null),$$($2))
$1: FORCE
endif
$1:
	@mkdir -p $$(@D)
	@printf '%s\n' '$$(subst ','\'',$$($2))' >$$@
endef
# -Werror changes nothing that is made, so it is no reason to make anything again.
COMPILED = $(subst -Werror,,$(COMPILE))
LINKED = $(subst -Werror,,$(LINK)) $(LIBRARIES) $(MEMBERS)
$(eval $(call remember,$(SHARED)/obj/command,COMPILED))
$(eval $(call remember,$(BUILD)/linked,LINKED))
$(eval $(call remember,$(BUILD)/built.c,BUILT))

# An embedded lib/SUBJECT/NAME.conf becomes the bytes of an array initialiser, in "SUBJECT/NAME.conf.inc".
$(SHARED)/include/%.inc: lib/%
	@mkdir -p $(@D)
	@od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

$(SHARED)/obj/%.o: %.c $(SHARED)/obj/command | $(EMBEDDED)
	@mkdir -p $(@D)
	$(if $(V),,@echo '  CC  $<';) $(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/built.o: $(BUILD)/built.c lib/base/built.h $(SHARED)/obj/command
	$(if $(V),,@echo '  CC  $<';) $(COMPILE) -include lib/base/built.h -c $< -o $@

$(BUILD)/libhookline.a: $(MEMBERS) $(BUILD)/linked
	@rm -f $@
	@$(AR) qcs $@ $(MEMBERS)

# --as-needed keeps libcurl, which is slow to load, out of the programs that never call out.
$(BUILD)/bin/%: $(SHARED)/obj/bin/%.o $(BUILD)/libhookline.a
	@mkdir -p $(@D)
	$(if $(V),,@echo '  LD  $@';) $(LINK) $^ -Wl,--as-needed $(LIBRARIES) -pthread -o $@

$(BUILD)/bin/%: bin/%.sh $(BUILD)/built.c
	@mkdir -p $(@D)
	@sed 's/@VERSION@/$(VERSION)/' $< >$@
	@chmod +x $@

$(foreach folder,$(wildcard lib/*/*/),$(eval vpath $(word 3,$(subst /, ,$(folder)))/% $(folder)..))
$(DATA:%=$(BUILD)/share/hookline/%): $(BUILD)/share/hookline/%: %
	@mkdir -p $(@D)
	@cp $< $@

$(BUILD)/share/hookline/briefs/%: cron/%
	@install -D -m 644 $< $@

# The manual, the examples and the crontab name the usual folders; installed, they name ours.
RELOCATE = sed -e 's|/usr/local/bin|$(bindir)|g' -e 's|/usr/local/share|$(prefix)/share|g'
install: all
	install -d '$(DESTDIR)$(bindir)' '$(DESTDIR)$(completiondir)'
	install -m 755 $(PROGRAMS:%=$(BUILD)/bin/%) '$(DESTDIR)$(bindir)'
	sed 's/@PROGRAMS@/$(PROGRAMS)/' lib/cli/completion.bash >'$(DESTDIR)$(completiondir)/hookline'
	chmod 644 '$(DESTDIR)$(completiondir)/hookline'
	for program in $(PROGRAMS); do ln -sf hookline '$(DESTDIR)$(completiondir)'/$$program || exit; done
	for file in $(DATA) $(BRIEFS); do \
		install -D -m 644 $(BUILD)/share/hookline/$$file '$(DESTDIR)$(datadir)'/$$file || exit; done
	for page in $(PAGES); do \
		install -D -m 644 man/$$page '$(DESTDIR)$(mandir)'/man$${page##*.}/$$page && \
		$(RELOCATE) man/$$page >'$(DESTDIR)$(mandir)'/man$${page##*.}/$$page || exit; done
	for file in README COPYING $(EXAMPLES); do \
		install -D -m $$(if [ -x $$file ]; then echo 755; else echo 644; fi) \
			$$file '$(DESTDIR)$(docdir)'/$$file && \
		$(RELOCATE) -e 's|/etc/hookline|$(sysconfdir)/hookline|g' \
			$$file >'$(DESTDIR)$(docdir)'/$$file || exit; done

uninstall:
	for program in $(PROGRAMS); do rm -f '$(DESTDIR)$(bindir)'/$$program; done
	for name in hookline $(PROGRAMS); do rm -f '$(DESTDIR)$(completiondir)'/$$name; done
	for page in $(PAGES); do rm -f '$(DESTDIR)$(mandir)'/man$${page##*.}/$$page; done
	for file in $(DATA) $(BRIEFS); do rm -f '$(DESTDIR)$(datadir)'/$$file; done
	for file in README COPYING $(EXAMPLES); do rm -f '$(DESTDIR)$(docdir)'/$$file; done
	for folder in '$(DESTDIR)$(datadir)' '$(DESTDIR)$(docdir)'; do \
		[ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; done

dist:
	@lib/package/dist.sh hookline-$(VERSION) $(BUILD)

# The package has the objects of the usual build, linked again with Debian's paths. Linking with -s
# keeps this folder's name, which is in the debugging symbols, out of the build ids.
deb: $(OBJECTS)
	@rm -rf $(BUILD)/deb/root
	@$(MAKE) -s install BUILD=$(BUILD)/deb SHARED=$(SHARED) prefix=/usr sysconfdir=/etc \
		DESTDIR=$(BUILD)/deb/root LDFLAGS='$(LDFLAGS) -s'
	@lib/package/deb.sh $(VERSION) $(BUILD)/deb/root $(BUILD)

demo: all
	@PATH="$$PWD/$(BUILD)/bin:$$PATH" examples/demo/run

TESTS = tests/*.bats
check: all
	@HOOK_BUILD="$$PWD/$(BUILD)" tests/run $(TESTS)

check-sanitize:
	@$(MAKE) check BUILD=build/sanitize EXTRA='$(SANITIZE)' FORTIFY=

check-peers: all
	@HOOK_BUILD="$$PWD/$(BUILD)" tests/run tests/peers/*.bats

# As root, with the network. The bare Debian is kept for the next time; TESTS narrows its "make check".
DEBIAN_ROOT = build/debian
check-release: all dist deb
	@tests/release/bootstrap.sh '$(DEBIAN_ROOT)'
	@HOOK_BUILD="$$PWD/$(BUILD)" DEBIAN_ROOT='$(abspath $(DEBIAN_ROOT))' TESTS='$(TESTS)' \
		BATS_TEST_TIMEOUT=7200 tests/run tests/release/*.bats

# Needs llama-server on PATH, and either LLAMA_MODEL=FILE.gguf or a python3 with the gguf package.
check-llama: all
	@HOOK_BUILD="$$PWD/$(BUILD)" tests/run tests/llama/*.bats

bench soak: all
	@PATH="$$PWD/$(BUILD)/bin:$$PATH" tests/$@/run

fuzz:
	@tests/fuzz/run

C_FILES = $(shell find bin lib tests -name '*.[ch]')
SHELL_FILES = $(shell find bin lib tests examples -name '*.sh' -o -name '*.bash' -o -name '*.bats') \
	configure .ci/run tests/run examples/demo/run $(shell grep -ls '^\#!/bin/.*sh' tests/*/run)

lint: lint-format lint-shell lint-python lint-manual lint-layers lint-warnings \
	$(SOURCES:%.c=build/tidy/%.ok)
lint-format:
	@clang-format --dry-run --Werror $(C_FILES)
lint-shell:
	@shellcheck -x $(SHELL_FILES)
lint-python:
	@flake8 --max-line-length 100 tests examples
lint-manual:
	@mandoc -T lint -W warning man/*.[157]
lint-layers:
	@tests/layers.sh
lint-warnings:
	@$(MAKE) all BUILD=build/strict EXTRA=-Werror
build/tidy/%.ok: %.c $(SHARED)/obj/%.o .clang-tidy
	@mkdir -p $(@D)
	@echo '  TIDY $<'; clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) >$@.log 2>&1 || \
		{ cat $@.log; exit 1; }
	@mv $@.log $@

format:
	@clang-format -i $(C_FILES)

clean:
	rm -rf build

.PHONY: FORCE all install uninstall dist deb demo check check-sanitize check-peers check-release \
	check-llama bench soak fuzz format clean \
	lint lint-format lint-shell lint-python lint-manual lint-layers lint-warnings
.SECONDARY: $(OBJECTS) $(EMBEDDED)
.DELETE_ON_ERROR:
-include $(OBJECTS:.o=.d)
