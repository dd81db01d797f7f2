# Installation, the source tarball and the Debian package.
PACKAGING := runner/packaging
SHARE = $(DESTDIR)$(PREFIX)/share
DIST := cyclebook-$(VERSION)
DEB_ROOT := $(abspath $(BUILD))/deb/debian/cyclebook

.PHONY: install uninstall dist deb

install: all ## install under PREFIX (default /usr/local) and DESTDIR; installs no package
	install -D -m 755 $(BUILD)/cyclebook '$(DESTDIR)$(PREFIX)/bin/cyclebook'
	install -D -m 644 $(PACKAGING)/cyclebook.1 '$(SHARE)/man/man1/cyclebook.1'
	install -D -m 644 $(PACKAGING)/completion.bash '$(SHARE)/bash-completion/completions/cyclebook'
	install -D -m 644 -t '$(SHARE)/cyclebook/types' lua/types/*.lua
	install -D -m 644 -t '$(SHARE)/cyclebook/experiments' experiments/*.lua
	install -D -m 644 -t '$(SHARE)/cyclebook/experiments/examples' experiments/examples/*.lua
	install -D -m 644 -t '$(SHARE)/doc/cyclebook' README.md
	install -D -m 644 -t '$(SHARE)/doc/cyclebook/docs' docs/*.*

uninstall: ## remove what `make install` put there
	rm -f '$(DESTDIR)$(PREFIX)/bin/cyclebook' '$(SHARE)/man/man1/cyclebook.1' \
		'$(SHARE)/bash-completion/completions/cyclebook'
	rm -rf '$(SHARE)/cyclebook' '$(SHARE)/doc/cyclebook'

dist: ## write build/cyclebook-VERSION.tar.gz
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/$(DIST).tar.gz --sort=name --owner=0 --group=0 --numeric-owner --transform 's,^,$(DIST)/,' \
		Makefile README.md runner report lua experiments tests docs $(wildcard results/example) \
		.ci .clang-format .clang-tidy .luacheckrc .gitignore .gitattributes

# dpkg-shlibdeps finds the libraries' packages; the tools and fonts are named in the control file.
deb: ## write build/cyclebook_VERSION_ARCH.deb
	@$(PACKAGES) check build deb
	rm -rf $(BUILD)/deb
	umask 022 && $(MAKE) --no-print-directory install PREFIX=/usr DESTDIR='$(DEB_ROOT)' && mkdir '$(DEB_ROOT)/DEBIAN'
	strip '$(DEB_ROOT)/usr/bin/cyclebook'
	gzip -9n '$(DEB_ROOT)/usr/share/man/man1/cyclebook.1'
	cd $(BUILD)/deb && touch debian/control && \
		libraries=$$(dpkg-shlibdeps -O debian/cyclebook/usr/bin/cyclebook) && \
		sed -e 's/@VERSION@/$(VERSION)/' -e "s/@ARCH@/$$(dpkg --print-architecture)/" \
			-e "s/@LIBRARIES@/$${libraries#*=}/" '$(CURDIR)/$(PACKAGING)/control' >debian/cyclebook/DEBIAN/control
	dpkg-deb --root-owner-group --build '$(DEB_ROOT)' $(BUILD)
