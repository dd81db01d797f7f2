// The keys of run.csv that the runner reads back.
#include "store/run_info.h"

#include "base/text.h"
#include "store/file_names.h"

#include <math.h>

// The numbers of a calibration. Those from GATE_FLOOR_CYCLES on are empty if the runner could not find them
// out.
enum {
    TICKS_PER_SECOND,
    CALIBRATION_CYCLES,
    GATE_SLOTS,
    PRIMER_TRIPS,
    GATE_FLOOR_CYCLES,
    MULTIPLY_CYCLES,
    KEY_COUNT
};

static const char *const calibration_keys[KEY_COUNT] = {
    [TICKS_PER_SECOND] = "ticks_per_second",
    [CALIBRATION_CYCLES] = "calibration_cycles",
    [GATE_SLOTS] = "gate_slots",
    [PRIMER_TRIPS] = "primer_trips",
    [GATE_FLOOR_CYCLES] = "gate_floor_cycles",
    [MULTIPLY_CYCLES] = "multiply_cycles",
};

bool run_info_is_complete(const Folder *folder) {
    return text_equal(properties_get(&folder->info, "state"), "complete");
}

void run_info_set_complete(Folder *folder) {
    properties_set(folder->arena, &folder->info, "state", "complete");
}

void run_info_set_calibration(Folder *folder, const Calibration *calibration) {
    Arena *arena = folder->arena;
    const double values[KEY_COUNT] = {
        [TICKS_PER_SECOND] = calibration->ticks_per_second,
        [CALIBRATION_CYCLES] = (double)calibration->calibration_cycles,
        [GATE_SLOTS] = (double)calibration->gate_slots,
        [PRIMER_TRIPS] = (double)calibration->primer_trips,
        [GATE_FLOOR_CYCLES] = calibration->gate_floor_cycles,
        [MULTIPLY_CYCLES] = calibration->multiply_cycles,
    };
    for (size_t i = 0; i < KEY_COUNT; i++)
        properties_set(arena, &folder->info, calibration_keys[i],
                       values[i] > 0 ? arena_format(arena, "%.0f", values[i]) : "");
    properties_set(arena, &folder->info, "calibration_chain", arch.references[calibration->chain].name);
    properties_set(arena, &folder->info, "gate_loop", arch.references[calibration->gate].name);
}

Reference run_info_gate_named(const char *name) {
    Reference loop = REFERENCE_ALU - 1;
    while (loop > REFERENCE_NOPS && !text_equal(arch.references[loop].name, name))
        loop--;
    return loop;
}

bool run_info_get_calibration(const Folder *folder, Calibration *calibration, Error *error) {
    return run_info_parse_calibration(&folder->info, folder_path(folder, INFO_FILE), folder->format == 1,
                                      calibration, error);
}

bool run_info_parse_calibration(const Properties *info, const char *path, bool format_1,
                                Calibration *calibration, Error *error) {
    double values[KEY_COUNT] = {0};
    for (size_t i = 0; i < KEY_COUNT; i++) {
        const char *text = properties_get(info, calibration_keys[i]);
        if (!*text && i >= GATE_FLOOR_CYCLES)
            continue;
        if (!text_to_number(text, &values[i]) || values[i] < 1 || values[i] > 1e15)
            return FAIL(error, "%s: `%s` is missing, or is not a positive number", path, calibration_keys[i]);
    }
    // Format 1 does not record its chain. It calibrated with a multiply of 3 cycles on x86, and with adds on
    // Arm.
    if (format_1 && text_equal(properties_get(info, "arch"), "x86_64"))
        values[MULTIPLY_CYCLES] = 3;
    *calibration = (Calibration){
        .ticks_per_second = values[TICKS_PER_SECOND],
        .calibration_cycles = (uint64_t)values[CALIBRATION_CYCLES],
        .gate_slots = (uint64_t)values[GATE_SLOTS],
        .primer_trips = (uint64_t)values[PRIMER_TRIPS],
        .gate_floor_cycles = values[GATE_FLOOR_CYCLES],
        .chain = values[MULTIPLY_CYCLES] > 0 ? REFERENCE_MULTIPLY : REFERENCE_ADD,
        .gate = run_info_gate_named(properties_get(info, "gate_loop")),
        .multiply_cycles = (unsigned)fmin(values[MULTIPLY_CYCLES], UINT16_MAX),
        .format_1 = format_1,
    };
    return true;
}
