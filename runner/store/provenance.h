// provenance.csv: for each measurement, the conditions under which it was planned, and which run took it.
#pragma once

#include "store/folder.h"

typedef struct {
    const char *notebook, *measurement;
    Properties conditions; // all that must be the same for a later run to reuse it; see run/conditions.h
    size_t earlier_run;    // the number of the earlier run that took it, from 1; or 0 for the folder's own
    bool left_out;         // by --only
} Provenance;

typedef struct {
    Provenance **list;
    size_t count;
    Map by_name;
} ProvenanceList;

// Finds the measurement's record, and adds an empty one if it has none.
Provenance *provenance_add(Arena *arena, ProvenanceList *all, const char *notebook, const char *measurement);
// NULL if the measurement has no record.
const Provenance *provenance_find(const ProvenanceList *all, const char *notebook, const char *measurement);
// The highest number of an earlier run, or 0.
size_t provenance_count_earlier_runs(const ProvenanceList *all);

bool provenance_write(Folder *folder, const ProvenanceList *all, Error *error);
// A folder of format 1 or 2 need not have the file, and then gives no records.
bool provenance_read(Folder *folder, ProvenanceList *all, Error *error);
