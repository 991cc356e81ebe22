# `make deb` leaves a Debian package in build/. It needs dpkg-dev, and no privilege.

# A package must name a maintainer at a real domain, so the default uses a reserved example domain.
DEBFULLNAME ?= uncoretop local build
DEBEMAIL ?= uncoretop@example.org
DEB_UNITDIR = $(or $(shell $(PKG_CONFIG) --variable=systemdsystemunitdir systemd),/usr/lib/systemd/system)

.PHONY: deb

deb: $(BUILD)/uncoretop
	rm -rf build/deb
	$(MAKE) install DESTDIR='$(CURDIR)/build/deb/debian/uncoretop' PREFIX=/usr \
		UNITDIR=$(DEB_UNITDIR) ZSHDIR=/usr/share/zsh/vendor-completions
	packaging/debian/build build/deb $(VERSION) "$(DEBFULLNAME) <$(DEBEMAIL)>"
