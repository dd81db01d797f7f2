# The AArch64 back end's tests: a cross build, booted under qemu with Linux's real PMU driver.
ARM := $(abspath $(BUILD))/arm
ARM_BUILD := BUILD=$(ARM) CC='aarch64-linux-gnu-gcc --sysroot=$(ARM)/root' CFLAGS='-O2 -Werror' CPPFLAGS= LDFLAGS= \
	PKG_CONFIG='PKG_CONFIG_SYSROOT_DIR=$(ARM)/root PKG_CONFIG_LIBDIR=$(ARM)/root/usr/lib/aarch64-linux-gnu/pkgconfig pkg-config'
# Other distributions that have apt keep their arm64 packages elsewhere, and their kernels under other names.
HAS_DEBIAN_APT := command -v apt-get >/dev/null && grep -qsx ID=debian /etc/os-release

ARM_TIDIED := $(patsubst %,$(ARM)/tidy/%.ok,$(wildcard runner/arch/aarch64/*.c))

.PHONY: test-arm arm-program tidy-arm

test-arm: ## cross-build for AArch64 and test it on an emulated machine; ONLY=word picks among all the tests
	@if $(HAS_DEBIAN_APT); then \
		$(MAKE) --no-print-directory -s arm-program && \
		sh tests/arm/boot.sh $(ARM) "cp tests/arm/*_test.lua tests/e2e && ONLY='$(or $(ONLY),arm_)' lua5.4 tests/run.lua build"; \
	else \
		echo "skip test-arm: it needs Debian's apt to fetch an arm64 kernel and libraries"; \
	fi

arm-program: $(ARM)/kernel
	@$(PACKAGES) install arm
	@$(MAKE) --no-print-directory -s $(JOBS) $(ARM_BUILD) $(if $(ONLY),test-programs,$(ARM)/cyclebook)

tidy-arm:
	@if $(HAS_DEBIAN_APT); then \
		$(MAKE) --no-print-directory -s $(ARM)/kernel && \
		$(MAKE) --no-print-directory -s BUILD=$(ARM) $(ARM_TIDIED) \
			TIDY_TARGET='--target=aarch64-linux-gnu --sysroot=$(ARM)/root'; \
	else \
		echo "skip tidy-arm: it needs Debian's apt to fetch arm64 headers"; \
	fi

$(ARM)/kernel: tests/arm/fetch.sh
	@sh $< $(ARM)
