// The names of a run folder's files.
#include "store/file_names.h"

#include "base/text.h"

#include <string.h>

static const char *const measurement_file_names[] = {
    [FILE_AXES] = "axes.csv",       [FILE_COUNTERS] = "counters.csv",   [FILE_POINTS] = "points.csv",
    [FILE_SAMPLES] = "samples.csv", [FILE_LISTINGS] = "listings.csv",   [FILE_MODEL] = "model.csv",
    [FILE_SUMMARY] = "summary.csv", [FILE_PROBE] = "probe.csv",         [FILE_TRACE] = "trace.csv",
    [FILE_PATH] = "path.csv",       [FILE_FUNCTIONS] = "functions.csv", [FILE_GENERATED] = "generated.csv",
    [FILE_UNGATED] = "ungated.csv",
};

const char *const stored_control_stems[CONTROLS_COUNT] = {
    [CONTROLS_START] = "controls-start-",
    [CONTROLS_END] = "controls-end-",
    [CONTROLS_REGISTERS] = "controls-registers-",
};

bool stored_notebook_name_is_valid(const char *notebook) {
    size_t length = strlen(notebook);
    return length && *notebook != '.' && !text_ends(notebook, ".csv") && !text_ends(notebook, ".pdf") &&
           text_utf8_length(notebook, length) == length;
}

const char *stored_script_name(Arena *arena, const char *notebook) {
    return arena_format(arena, "%s/script.lua", notebook);
}

const char *stored_module_name(Arena *arena, const char *notebook, const char *module_file) {
    return arena_format(arena, "%s/modules/%s", notebook, module_file);
}

const char *stored_notebook_of_script(Arena *arena, const char *name) {
    const char *notebook = arena_copy(arena, name, strcspn(name, "/"));
    return text_equal(name, stored_script_name(arena, notebook)) ? notebook : NULL;
}

const char *stored_stem(Arena *arena, const char *notebook, const char *measurement) {
    return arena_format(arena, "%s/%s.", notebook, measurement);
}

const char *stored_trials_stem(Arena *arena, const char *stem) {
    return arena_format(arena, "%sprobe-", stem);
}

const char *stored_selftest_stem(bool wide, bool second) {
    static const char *const stems[2][2] = {{"probe-", "resumed-probe-"},
                                            {"wide-probe-", "resumed-wide-probe-"}};
    return stems[wide][second];
}

const char *stored_file_name(Arena *arena, const char *stem, MeasurementFile kind) {
    return arena_format(arena, "%s%s", stem, measurement_file_names[kind]);
}

const char *stored_short_name(Arena *arena, const char *measurement, MeasurementFile kind) {
    return arena_format(arena, "%s.%s", measurement, measurement_file_names[kind]);
}

const char *stored_measurement_of_points(Arena *arena, const char *notebook, const char *name) {
    const char *prefix = arena_format(arena, "%s/", notebook),
               *suffix = stored_short_name(arena, "", FILE_POINTS);
    if (!text_starts(name, prefix) || !text_ends(name, suffix))
        return NULL;
    return arena_copy(arena, name + strlen(prefix), strlen(name) - strlen(prefix) - strlen(suffix));
}

// NOTEBOOK/inputs.csv is not a file of a measurement called "inputs".
bool stored_is_csv_of(const char *name, const char *stem) {
    return text_starts(name, stem) && text_ends(name + strlen(stem), ".csv") &&
           !strchr(name + strlen(stem), '/');
}
