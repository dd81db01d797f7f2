// A run's results: the stored samples turned into estimates, the stored scripts evaluated again, and their
// claims judged. Every report is drawn from these. Nothing here executes a kernel.
#pragma once

#include "analysis/drift.h"
#include "results/evaluate.h"
#include "stats/verdict.h"

typedef struct {
    const NotebookResults *notebook;
    const Cell *cell; // the claim as the script states it
    Outcome outcome;  // its value and interval
    Verdict verdict;
    const char *note;
} ClaimResult;

typedef struct {
    Arena arena;
    Catalog catalog;
    StoredRun run;
    Drift drift; // between the runs that took its measurements; 0 if one run took them all
    NotebookResults *notebooks;
    size_t notebook_count;
    References references;
    ClaimResult *claims;
    size_t claim_count;
    const char **folder_notes; // of edited files, and doubts about earlier runs; the report prints these
    size_t folder_note_count;
    size_t errors; // how many times a script's function has raised one
    const Warnings *warnings;
} RunResults;

// `script` is NULL, or the path of an edited script to use in place of the stored one of its name (or in
// place of the only one). The results must be closed even if this fails.
bool results_open(RunResults *results, const char *path, const char *script, const Warnings *warnings,
                  Error *error);
void results_close(RunResults *results);
// Counts and warns of an error that a script's function raised, and returns its message.
const char *results_record_error(RunResults *results, const Error *error);

Contents results_claims_csv(RunResults *results);
// Writes the folder's derived files, and the points' final statuses.
bool results_store(RunResults *results, Error *error);

// Both add to `counts`. The controls' points are not counted.
void results_count_statuses(const RunResults *results, size_t counts[STATUS_COUNT]);
void results_count_verdicts(const RunResults *results, size_t counts[VERDICT_COUNT]);
// If the run has points, and yet not one timing that can be trusted, this says why. Otherwise it is NULL.
const char *results_why_untimed(const RunResults *results);

enum { MAX_DOUBTS = 3 };
// Lists what the survey and the controls found wrong with the machine's timings, and returns how many there
// are.
size_t results_doubts(const RunResults *results, const char *doubts[MAX_DOUBTS]);
