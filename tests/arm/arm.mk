# The AArch64 back end's tests: a cross build, booted under qemu with Linux's real PMU driver.
ARM := $(abspath $(BUILD))/arm
ARM_BUILD := BUILD=$(ARM) CC='aarch64-linux-gnu-gcc --sysroot=$(ARM)/root' CFLAGS='-O2 -Werror' CPPFLAGS= LDFLAGS= \
	PKG_CONFIG='PKG_CONFIG_SYSROOT_DIR=$(ARM)/root PKG_CONFIG_LIBDIR=$(ARM)/root/usr/lib/aarch64-linux-gnu/pkgconfig pkg-config'
# Other distributions that have apt keep their arm64 packages elsewhere, and their kernels under other names.
HAS_DEBIAN_APT := command -v apt-get >/dev/null && grep -qsx ID=debian /etc/os-release

ARM_TIDIED := $(patsubst %,$(ARM)/tidy/%.ok,$(wildcard runner/arch/aarch64/*.c))

# These unit tests have Arm code of their own, or use its blockers.
ARM_UNITS := insertion_test probe_test decode_test

ARM_PACKAGES := binutils gcc libc6-dev lua5.4 fonts-liberation liblua5.4-dev libpfm4-dev libhpdf-dev libcsv-dev \
	libelf-dev libcapstone-dev libcmocka-dev llvm-19
# With these packages, `make test` finds nothing to install, and the only tools that it lacks are dpkg's.
ARM_HOST_PACKAGES := $(ARM_PACKAGES) make pkgconf poppler-utils qpdf nasm parallel \
	openssh-server bsdutils util-linux bash dash coreutils findutils diffutils grep sed tar gzip libc-bin

.PHONY: test-arm test-arm-host arm-program tidy-arm

# -icount makes the PMU count instructions, and the clock follow them at 2 ns each.
test-arm: ## cross-build for AArch64, and test its kernels and counters on an emulated machine
	@if $(HAS_DEBIAN_APT); then \
		$(MAKE) --no-print-directory -s arm-program && \
		rm -rf $(ARM)/tree && mkdir -p $(ARM)/tree/build/tests && cp -R tests experiments $(ARM)/tree && \
		cp $(ARM)/cyclebook $(ARM)/tree/build && cp tests/arm/*_test.lua $(ARM)/tree/tests/e2e && \
		$(foreach unit,$(ARM_UNITS),cp tests/unit/$(unit).c $(ARM)/tree/tests/unit/arm_$(unit).c && \
			cp $(ARM)/tests/$(unit) $(ARM)/tree/build/tests/arm_$(unit) &&) \
		sh tests/arm/boot.sh $(ARM) $(ARM)/tree "ONLY='$(or $(ONLY),arm_)' lua5.4 tests/run.lua build" \
			-m 2G -icount shift=1,sleep=off; \
	else \
		echo "skip test-arm: it needs Debian's apt to fetch an arm64 kernel and libraries"; \
	fi

# The leak check is off, because under emulation it takes ten seconds at the end of every process.
test-arm-host: dist $(ARM)/host/kernel ## run `make test` itself on an emulated two-core Arm host; takes hours
	@$(PACKAGES) install arm
	@rm -rf $(ARM)/host/$(DIST) && tar -xzf $(BUILD)/$(DIST).tar.gz -C $(ARM)/host
	@ARM_SECONDS=28800 sh tests/arm/boot.sh $(ARM)/host $(ARM)/host/$(DIST) \
		"ASAN_OPTIONS=detect_leaks=0 make test ONLY='$(ONLY)'" -m 6G -smp 2

arm-program: $(ARM)/kernel
	@$(PACKAGES) install arm
	@$(MAKE) --no-print-directory -s $(JOBS) $(ARM_BUILD) $(ARM)/cyclebook $(ARM_UNITS:%=$(ARM)/tests/%)

tidy-arm:
	@if $(HAS_DEBIAN_APT); then \
		$(MAKE) --no-print-directory -s $(ARM)/kernel && \
		$(MAKE) --no-print-directory -s BUILD=$(ARM) $(ARM_TIDIED) \
			TIDY_TARGET='--target=aarch64-linux-gnu --sysroot=$(ARM)/root'; \
	else \
		echo "skip tidy-arm: it needs Debian's apt to fetch arm64 headers"; \
	fi

$(ARM)/kernel: tests/arm/fetch.sh tests/arm/arm.mk
	@sh $< $(@D) $(ARM_PACKAGES)

$(ARM)/host/kernel: tests/arm/fetch.sh tests/arm/arm.mk
	@sh $< $(@D) $(ARM_HOST_PACKAGES)
