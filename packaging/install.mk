# This file defines `make install`, `make uninstall` and `make dist`. See docs/setup.md.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
DOCDIR ?= $(DATADIR)/doc/uncoretop
UNITDIR ?= $(PREFIX)/lib/systemd/system
ZSHDIR ?= $(DATADIR)/zsh/site-functions

# `make install PERFMON=DIR` also installs a checkout of Intel's perfmon repository, compressed.
BUNDLE = $(DESTDIR)$(DATADIR)/uncoretop/perfmon

# $(call each_file,VERB) calls VERB with the mode, source and destination of each installed file.
define each_file
$(call $1,755,$(BUILD)/uncoretop,$(BINDIR)/uncoretop)
$(call $1,644,packaging/uncoretop.1,$(DATADIR)/man/man1/uncoretop.1)
$(call $1,644,packaging/completion/uncoretop.bash,$(DATADIR)/bash-completion/completions/uncoretop)
$(call $1,644,packaging/completion/uncoretop.zsh,$(ZSHDIR)/_uncoretop)
$(call $1,644,packaging/completion/uncoretop.fish,$(DATADIR)/fish/vendor_completions.d/uncoretop.fish)
$(call $1,644,packaging/uncoretop.service,$(UNITDIR)/uncoretop.service)
$(call $1,644,packaging/prometheus/alerts.yml,$(DATADIR)/uncoretop/alerts.yml)
$(call $1,644,packaging/prometheus/dashboard.json,$(DATADIR)/uncoretop/dashboard.json)
$(foreach file,$(wildcard README.md CHANGELOG.md LICENSE docs/*.md docs/images/*),
$(call $1,644,$(file),$(DOCDIR)/$(file)))
endef

install_file = @install -D -m $1 $2 '$(DESTDIR)$3'
remove_file = @rm -f '$(DESTDIR)$3'

.PHONY: install uninstall dist

install: $(BUILD)/uncoretop
	$(call each_file,install_file)
	@sed -i 's|/usr/bin/|$(BINDIR)/|' '$(DESTDIR)$(UNITDIR)/uncoretop.service'
	$(if $(PERFMON),@packaging/bundle-perfmon install '$(PERFMON)' '$(BUNDLE)')
	@echo 'installed $(DESTDIR)$(BINDIR)/uncoretop'

uninstall:
	$(call each_file,remove_file)
	@packaging/bundle-perfmon remove '$(BUNDLE)'
	@for folder in '$(DOCDIR)/docs/images' '$(DOCDIR)/docs' '$(DOCDIR)' '$(DATADIR)/uncoretop'; do \
		[ ! -d '$(DESTDIR)'"$$folder" ] || rmdir --ignore-fail-on-non-empty '$(DESTDIR)'"$$folder"; \
	done

# The archive is made from the last commit, so that no untracked file gets in.
dist:
	@mkdir -p build
	git archive --prefix=uncoretop-$(VERSION)/ -o build/uncoretop-$(VERSION).tar.gz HEAD
