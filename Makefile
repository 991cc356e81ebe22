VERSION = 0.1.0

BUILD ?= build/release
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

LIBRARIES = ncursesw libpci numa jansson inih libzstd libevent_core libevent_extra
WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wpointer-arith \
	-Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition \
	-Wno-format-truncation -Wno-unknown-warning-option
HARDENING ?= -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fstack-clash-protection

# Not expanded until a recipe runs, as `make setup` may have only just installed them.
LIBRARY_CPPFLAGS = $(shell $(PKG_CONFIG) --silence-errors --cflags $(LIBRARIES))
LIBRARY_LDLIBS = $(shell $(PKG_CONFIG) --silence-errors --libs $(LIBRARIES))
ALL_CPPFLAGS = -I. -D_GNU_SOURCE -DVERSION='"$(VERSION)"' $(LIBRARY_CPPFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -pthread -fPIE $(WARNINGS) $(HARDENING) $(CFLAGS)
ALL_LDFLAGS = -pthread -pie -Wl,--as-needed,-z,relro,-z,now $(CFLAGS) $(LDFLAGS)
LDLIBS = $(LIBRARY_LDLIBS) -liberty -lm -ldl

# Each step prints one short line. `make V=1` prints the commands, and `make -s` nothing.
SILENT = $(findstring s,$(firstword -$(MAKEFLAGS)))
step = $(if $(V),,@$(if $(SILENT),,printf '  %-5s %s\n' $1 $2;))
COMPILE = $(call step,CC,$<)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS)
LINK = $(call step,LINK,$@)$(CC) $(ALL_LDFLAGS)

SOURCES := $(sort $(shell find backend tui views -name '*.c'))
EMBEDDED := $(sort $(shell find backend themes -name '*.ini' -o -name '*.css'))
OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(filter-out tui/cli/main.c,$(SOURCES))) $(BUILD)/embedded.o
ARCHIVE = $(BUILD)/libuncoretop.a

.PHONY: all setup libraries run clean
.DELETE_ON_ERROR:

all: uncoretop

# `make setup run` leaves out the large package that only the tests need.
setup:
	@tools/setup $(if $(filter run,$(MAKECMDGOALS)),$(if $(filter test%,$(MAKECMDGOALS)),test,build),test)

libraries: $(filter setup,$(MAKECMDGOALS))
	@$(PKG_CONFIG) --exists --print-errors --short-errors $(LIBRARIES) || \
		{ echo "'make setup' installs what is missing." >&2; false; }

run: uncoretop
	@tools/start $(ARGS)

uncoretop: $(BUILD)/uncoretop
	@cp -f $< $@

$(BUILD)/uncoretop: $(BUILD)/tui/cli/main.o $(ARCHIVE)
	$(LINK) -o $@ $^ $(LDLIBS)

$(ARCHIVE): $(OBJECTS)
	@rm -f $@
	@$(AR) rcsT $@ $^

$(BUILD)/%.o: %.c | libraries
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/embedded.c: tools/embed $(EMBEDDED) $(sort $(dir $(EMBEDDED)))
	@mkdir -p $(@D)
	$(call step,EMBED,$@)tools/embed $(EMBEDDED) > $@

$(BUILD)/embedded.o: $(BUILD)/embedded.c | libraries
	$(COMPILE) -c -o $@ $<

clean:
	rm -rf build uncoretop

include $(wildcard tests/*.mk tests/*/*.mk packaging/*.mk)
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
