// What is known of each CPU and its events. The data is in lua/cpus.lua and lua/events.lua.
#pragma once

#include "arch/arch.h"

typedef struct {
    const char *metric;
    const char *libpfm; // the event's name without its PMU; NULL to use `config`
    uint64_t config;
    const char *group; // the name in `counters` that stands for it and related events; or NULL
    bool busy;         // it cannot read 0 over the loop of the counters' start-up check
} EventRow;

typedef struct {
    const char *name;
    const char *libpfm; // libpfm's name for this PMU, or NULL
    EventRow *rows;
    size_t count;
} EventTable;

typedef struct {
    const char *uarch, *vendor;
    unsigned family, first_model, last_model, first_stepping, last_stepping, core_type;
    double width;                       // a hint: NOPs issued in a cycle, or 0
    bool primed;                        // a hint: its front end slows down unless it is kept busy
    const char *model, *model_units;    // llvm-mca's name for it, and the prefix of that model's units
    bool unmodelled;                    // no release of LLVM is known to have a model of its own for it
    const char *fuses;                  // the mnemonics that it fuses with a conditional branch, or NULL
    const char *miscounted, *miscount;  // an event that this stepping counts wrongly, and how; or NULL
    const EventTable *events;           // or NULL
    const struct PortNames *port_names; // or NULL
} CpuRow;

typedef struct {
    CpuRow *cpus;
    size_t cpu_count;
    EventTable *tables;
    size_t table_count;
} Catalog;

// Each of these returns NULL if there is no such row.
const CpuRow *catalog_find_cpu(const Catalog *catalog, const CpuIdentity *identity);
const CpuRow *catalog_find_uarch(const Catalog *catalog, const char *uarch);
const EventRow *catalog_find_event(const EventTable *table, const char *metric);
// The row that has this portable name, in the table of any CPU.
const EventRow *catalog_find_portable(const Catalog *catalog, const char *metric);
