// Reads a whole run, and writes back what is derived from it.
#include "store/stored_run.h"

#include "store/file_names.h"
#include "store/probe_file.h"
#include "store/trace_files.h"

static bool read_notebook(Folder *folder, StoredNotebook *notebook, Error *error) {
    Arena *arena = folder->arena;
    for (size_t i = 0; i < folder->entry_count; i++) {
        const char *name = stored_measurement_of_points(arena, notebook->name, folder->entries[i].name);
        if (!name)
            continue;
        const char *stem = stored_stem(arena, notebook->name, name);
        Measurement *measurement = PUSH(arena, notebook->measurements, notebook->measurement_count);
        measurement->name = name;
        measurement->sample_arena = NEW(arena, Arena, 1);
        if (!measurement_read(folder, stem, measurement, error) ||
            !probe_file_read(folder, stem, measurement, error) ||
            !trace_files_read(folder, stem, measurement, error))
            return false;
    }
    return true;
}

bool stored_run_read(StoredRun *run, Error *error) {
    Folder *folder = &run->folder;
    if (!run_info_get_calibration(folder, &run->quality.calibration, error))
        return false;
    for (size_t set = 0; set < CONTROLS_COUNT; set++) {
        bool absent = set == CONTROLS_REGISTERS && folder->format == 1;
        if (!absent && !measurement_read(folder, stored_control_stems[set], &run->controls[set], error))
            return false;
    }
    for (size_t i = 0; i < folder->entry_count; i++) {
        const char *name = stored_notebook_of_script(folder->arena, folder->entries[i].name);
        if (!name)
            continue;
        StoredNotebook *notebook = PUSH(folder->arena, run->notebooks, run->notebook_count);
        notebook->name = name;
        if (!read_notebook(folder, notebook, error))
            return false;
    }
    return true;
}

void stored_run_free_samples(StoredRun *run) {
    for (StoredNotebook *notebook = run->notebooks; notebook < run->notebooks + run->notebook_count;
         notebook++)
        for (size_t i = 0; i < notebook->measurement_count; i++)
            measurement_free_samples(&notebook->measurements[i]);
}

static bool write_estimates(Folder *folder, const char *stem, const Measurement *measurement, Error *error) {
    return measurement_write_points(folder, stem, measurement, error) &&
           measurement_write_summary(folder, stem, measurement, error);
}

bool stored_run_write_estimates(StoredRun *run, Error *error) {
    Folder *folder = &run->folder;
    Arena *arena = folder->arena;
    for (size_t set = 0; set < CONTROLS_COUNT; set++)
        if (run->controls[set].point_count &&
            !write_estimates(folder, stored_control_stems[set], &run->controls[set], error))
            return false;
    for (size_t i = 0; i < run->notebook_count; i++) {
        const StoredNotebook *notebook = &run->notebooks[i];
        for (size_t j = 0; j < notebook->measurement_count; j++) {
            const Measurement *measurement = &notebook->measurements[j];
            if (!write_estimates(folder, stored_stem(arena, notebook->name, measurement->name), measurement,
                                 error))
                return false;
        }
    }
    properties_set(arena, &folder->info, "calibration_error",
                   arena_format(arena, "%.6f", run->quality.calibration_error));
    return folder_commit(folder, error);
}
