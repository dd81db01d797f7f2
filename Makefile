# Everything that is built goes to build/. `make help` lists the targets.
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
ARGS ?=

VERSION := $(shell sed -n 's/.*CYCLEBOOK_VERSION "\(.*\)"/\1/p' runner/base/version.h)
ARCH := $(or $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null))),$(shell uname -m))
JOBS := $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
PACKAGES := CC='$(CC)' sh runner/packaging/packages.sh
PKG_CONFIG ?= pkg-config
LUA_LIBRARY := $(firstword $(foreach name,lua5.4 lua-5.4 lua54 lua,$(shell $(PKG_CONFIG) --exists $(name) 2>/dev/null && echo $(name))))
LUA_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LUA_LIBRARY) 2>/dev/null))

# `make lint` turns these into errors; a newer compiler's new warning must not stop a user's build.
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wvla -Wundef
LANGUAGE := -std=c11 -D_GNU_SOURCE -Irunner -I. $(LUA_CFLAGS)
# Position-independent, because kernels need the low addresses, and because the worker is also built as a
# shared library. No fused arithmetic, so that a run folder gives the same numbers on every machine.
CODE_FLAGS := -fPIC -fno-semantic-interposition -ffunction-sections -fdata-sections
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CODE_FLAGS) -ffp-contract=off -pthread $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) -pie -pthread $(CFLAGS) $(LDFLAGS)
DECODER_x86_64 := -lZydis
DECODER_aarch64 := -lcapstone
LIBRARIES := $(shell $(PKG_CONFIG) --libs $(LUA_LIBRARY) 2>/dev/null) $(DECODER_$(ARCH)) -lpfm -lhpdf -lcsv -lelf -ldl -lm

SOURCES := $(wildcard runner/*/*.[cS] runner/arch/$(ARCH)/*.[cS] report/*.c)
OBJECTS := $(SOURCES:%=$(BUILD)/objects/%.o)
LIBRARY_OBJECTS := $(filter-out %/cli/main.c.o,$(OBJECTS))
# A linked kernel's program loads this library, which is embedded in cyclebook.
WORKER_LIBRARY ?= $(BUILD)/worker.so
WORKER_OBJECTS := $(foreach folder,worker sampling counters host code records stats arch base,\
	$(filter $(BUILD)/objects/runner/$(folder)/%,$(OBJECTS)))
LUA_MODULES := $(wildcard lua/*.lua)
comma := ,

.PHONY: all report setup help clean
.DELETE_ON_ERROR:
.SECONDARY:

all: ## build build/cyclebook; installs no package
	@$(PACKAGES) check build
	@$(MAKE) --no-print-directory -s $(JOBS) $(BUILD)/cyclebook

setup: ## install the system packages that building and reporting need
	@$(PACKAGES) install build report

report: setup ## set up, build, and run experiments/ into results/latest; ARGS=--quick is shorter
	@$(MAKE) --no-print-directory all
	@$(BUILD)/cyclebook run experiments $(ARGS)

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/make \1\t\2/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 18

clean: ## remove build/
	rm -rf $(BUILD)

$(BUILD)/cyclebook: $(OBJECTS)
	@echo "built $@" >&2
	$(LINK) $^ $(LIBRARIES) -o $@

$(BUILD)/worker.so: $(WORKER_OBJECTS) runner/worker/library.map
	$(CC) -shared -s -pthread $(CFLAGS) $(LDFLAGS) -Wl,--gc-sections,--version-script=runner/worker/library.map \
		$(WORKER_OBJECTS) -ldl -lm -o $@

$(BUILD)/objects/%.o: % Makefile
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/objects/runner/export/standalone_text.S.o: runner/export/standalone.in
$(BUILD)/objects/runner/linking/embedded.S.o: runner/linking/start.in $(WORKER_LIBRARY)
$(BUILD)/objects/runner/linking/embedded.S.o: private override CPPFLAGS += -DWORKER_LIBRARY='"$(WORKER_LIBRARY)"'
$(BUILD)/objects/runner/notebook/embedded.S.o: $(LUA_MODULES)
$(BUILD)/objects/runner/notebook/embedded.S.o: override CPPFLAGS += \
	-DLUA_MODULES='$(subst $() ,$(comma),$(basename $(notdir $(LUA_MODULES))))'

-include tests/tests.mk runner/packaging/packaging.mk
-include $(OBJECTS:.o=.d)
