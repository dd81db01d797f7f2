# The runner with a scripted PMU in place of the kernel's. Its counts are made up, so it is for tests alone.
STAND_IN_OBJECTS := $(patsubst %,$(BUILD)/objects/%.o,$(wildcard tests/stand_in/*.c))
STAND_IN_WRAPS := perf_open perf_enable perf_read perf_close perf_pmu_type perf_paranoid \
	arch_identify arch_context_run arch_known_loop arch_time_reference

test-programs: $(BUILD)/cyclebook-stand-in

$(BUILD)/cyclebook-stand-in: $(OBJECTS) $(STAND_IN_OBJECTS)
	$(LINK) $(STAND_IN_WRAPS:%=-Wl,--wrap=%) $^ $(LIBRARIES) -o $@
