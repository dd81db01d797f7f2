// A study: the notebooks of one run, evaluated, expanded into points and built. Every fault of a script or of
// its code shows here, before anything is measured.
#pragma once

#include "code/build.h"
#include "counters/events.h"
#include "linking/linked.h"
#include "notebook/notebook.h"
#include "store/module_loader.h"

typedef struct {
    MeasurementSpec spec;
    Measurement measurement; // its points, with no samples yet
    Program *programs;       // one for each point; empty if the measurement is not built
    Events events;           // the first is cycles
} MeasurementPlan;

typedef struct {
    const char *name, *path;
    Contents contents; // the script's text
    Module *modules;   // that the script required
    size_t module_count;
    const SourceTree *tree; // NULL, until it is prepared, for the script's own folder
    InputFile *inputs;      // that its kernels were built from
    size_t input_count;
    MeasurementPlan *measurements;
    size_t measurement_count;
} NotebookPlan;

// Sees a measurement's kernels before any tool does, and may refuse them.
typedef struct {
    bool (*allows)(void *context, const Kernel *kernels, size_t count, Error *error); // NULL allows all
    void *context;
} KernelScreen;

// Sees a measurement that is planned but not yet built, and says whether it must be.
typedef struct {
    bool (*needs_building)(void *context, const NotebookPlan *plan, MeasurementPlan *planned,
                           const Kernel *kernels); // NULL builds all
    void *context;
} BuildChoice;

typedef struct {
    Arena arena;
    Catalog catalog;
    Host host;
    const Warnings *warnings;
    KernelScreen screen;
    BuildChoice choice;
    Properties tool_versions; // of the tools that have been asked
    NotebookPlan *notebooks;
    size_t notebook_count;
    size_t point_count;
    References references;
    ProgramFolder programs;
} Study;

// Observes the host. `only_cpu` is negative for any CPU. The study must be closed even if this fails.
bool study_open(Study *study, int only_cpu, bool quick, const Warnings *warnings, Error *error);
// Adds a script, or all the scripts directly in a folder. `tree` is NULL, or where a script's inputs are if
// they are not beside it.
bool study_add(Study *study, const char *path, const SourceTree *tree, Error *error);
// Adds a script that is in no file, as if it were at `path`.
bool study_add_text(Study *study, const char *path, const char *text, Error *error);
// Evaluates and builds a notebook whose name, path and contents are set, without adding it to the study.
bool study_prepare(Study *study, NotebookPlan *plan, Error *error);
// The first line of the tool's version, or "". A tool is asked only once.
const char *study_tool_version(Study *study, const char *tool);
void study_close(Study *study);
