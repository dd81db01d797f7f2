// Reads a whole run, and writes back what is derived from it.
#include "store/stored_run.h"

#include "store/file_names.h"
#include "store/probe_file.h"
#include "store/provenance.h"
#include "store/trace_files.h"

#include <string.h>

bool stored_run_read_measurement(Folder *folder, const char *stem, Measurement *measurement, Error *error) {
    return measurement_read(folder, stem, measurement, error) &&
           probe_file_read(folder, stem, measurement, error) &&
           trace_files_read(folder, stem, measurement, error);
}

const Properties *stored_run_info(const StoredRun *run, size_t earlier_run) {
    return earlier_run ? &run->earlier[earlier_run - 1].info : &run->folder.info;
}

const RunQuality *stored_run_quality(const StoredRun *run, size_t earlier_run) {
    return earlier_run ? &run->earlier[earlier_run - 1].quality : &run->quality;
}

static bool read_notebook(Folder *folder, const ProvenanceList *records, StoredNotebook *notebook,
                          Error *error) {
    Arena *arena = folder->arena;
    for (size_t i = 0; i < folder->entry_count; i++) {
        const char *name = stored_measurement_of_points(arena, notebook->name, folder->entries[i].name);
        if (!name)
            continue;
        const char *stem = stored_stem(arena, notebook->name, name);
        Measurement *measurement = PUSH(arena, notebook->measurements, notebook->measurement_count);
        measurement->name = name;
        measurement->sample_arena = NEW(arena, Arena, 1);
        if (!stored_run_read_measurement(folder, stem, measurement, error))
            return false;
        const Provenance *record = provenance_find(records, notebook->name, name);
        if (!record && folder->format >= FORMAT_WITH_EARLIER_RUNS)
            return FAIL(error, "%s does not say which run took %s/%s; it is damaged",
                        folder_path(folder, PROVENANCE_FILE), notebook->name, name);
        for (size_t j = 0; record && j < measurement->point_count; j++)
            measurement->points[j].earlier_run = record->earlier_run;
    }
    return true;
}

static bool read_runs(StoredRun *run, ProvenanceList *records, Error *error) {
    Folder *folder = &run->folder;
    SourceRun own;
    if (!earlier_run_read(folder, 0, &own, error) || !provenance_read(folder, records, error))
        return false;
    run->quality = own.quality;
    memcpy(run->controls, own.controls, sizeof own.controls);
    run->earlier_count = provenance_count_earlier_runs(records);
    run->earlier = NEW(folder->arena, SourceRun, run->earlier_count);
    for (size_t i = 0; i < run->earlier_count; i++)
        if (!earlier_run_read(folder, i + 1, &run->earlier[i], error))
            return false;
    return true;
}

bool stored_run_read(StoredRun *run, Error *error) {
    Folder *folder = &run->folder;
    ProvenanceList records;
    if (!read_runs(run, &records, error))
        return false;
    for (size_t i = 0; i < folder->entry_count; i++) {
        const char *name = stored_notebook_of_script(folder->arena, folder->entries[i].name);
        if (!name)
            continue;
        StoredNotebook *notebook = PUSH(folder->arena, run->notebooks, run->notebook_count);
        notebook->name = name;
        if (!read_notebook(folder, &records, notebook, error))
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
