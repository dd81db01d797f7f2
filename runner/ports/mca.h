// Runs llvm-mca and reads its text report.
#pragma once

#include "base/arena.h"
#include "base/error.h"

// One of the complaints.
#define MCA_UNKNOWN_CPU "does not know this CPU"

typedef struct {
    const char *name;
    double pressure; // for one iteration
} McaUnit;

// What llvm-mca is asked for.
typedef enum {
    MCA_SIMULATION, // `cycles`, and `units`, each summed over its copies
    MCA_TABLES,     // `only_stores`, and `units` with each µop spread evenly; each copy of a unit is listed
    MCA_THROUGHPUT, // `throughput_cycles`
} McaView;

// One loop to analyse. mca_analyse fills in `refused`, and what the view gives.
typedef struct {
    const char *source;       // one instruction a line
    const char *refused;      // llvm-mca's complaint, or NULL
    double cycles;            // of one iteration
    double throughput_cycles; // the most that the µops of any one set of ports need, narrower sets aside
    bool only_stores;         // its first instruction writes memory and reads none
    McaUnit *units;
    size_t unit_count;
} McaRegion;

typedef struct {
    const char *tool, *cpu, *scratch; // the program, its name for the CPU, and a folder for its input
    int bits;
} Mca;

// Analyses many regions in one run of llvm-mca. A region that llvm-mca refuses is not an error.
bool mca_analyse(Arena *arena, const Mca *mca, McaView view, McaRegion *const *regions, size_t count,
                 Error *error);
// False for dividers, and for the queues behind Zen's address units, whose pressure is in cycles and not in
// µops.
bool mca_is_port(const char *unit);
