// Reads and copies the info and the controls of the runs that a folder holds.
#include "store/earlier_runs.h"

#include "base/text.h"
#include "store/file_names.h"
#include "store/measurement_files.h"
#include "store/properties_file.h"
#include "store/run_info.h"

#include <string.h>

#define EARLIER_PREFIX "earlier-"

// How the names of the run's files start.
static const char *prefix_of(Arena *arena, size_t number) {
    return number ? arena_format(arena, EARLIER_PREFIX "%zu-", number) : "";
}

bool earlier_run_read(Folder *folder, size_t number, SourceRun *run, Error *error) {
    Arena *arena = folder->arena;
    const char *prefix = prefix_of(arena, number), *info = arena_format(arena, "%s" INFO_FILE, prefix);
    *run = (SourceRun){.info = number ? (Properties){0} : folder->info};
    if ((number &&
         !folder_read_csv(folder, info, csv_header(arena, PROPERTY_COLUMNS), properties_file_read_row,
                          &(PropertiesReader){arena, &run->info}, error)) ||
        !run_info_parse_calibration(&run->info, folder_path(folder, info), folder->format == 1,
                                    &run->quality.calibration, error))
        return false;
    for (size_t set = 0; set < CONTROLS_COUNT; set++) {
        bool absent = set == CONTROLS_REGISTERS && folder->format == 1;
        const char *stem = arena_format(arena, "%s%s", prefix, stored_control_stems[set]);
        if (!absent && !measurement_read(folder, stem, &run->controls[set], error))
            return false;
    }
    return true;
}

bool earlier_run_has_file(size_t number, const char *name) {
    if (strchr(name, '/') || !text_ends(name, ".csv"))
        return false;
    if (!number)
        return !text_starts(name, EARLIER_PREFIX) && !text_equal(name, PROVENANCE_FILE);
    Arena arena = {0};
    bool has = text_starts(name, prefix_of(&arena, number));
    arena_free(&arena);
    return has;
}

bool earlier_run_copy(Folder *from, size_t number, Folder *to, size_t new_number, Error *error) {
    size_t prefix_length = strlen(prefix_of(to->arena, number));
    const char *prefix = prefix_of(to->arena, new_number);
    for (const ManifestEntry *entry = from->entries; entry < from->entries + from->entry_count; entry++)
        if (earlier_run_has_file(number, entry->name) &&
            !folder_copy(from, entry, to,
                         arena_format(to->arena, "%s%s", prefix, entry->name + prefix_length), error))
            return false;
    return true;
}
