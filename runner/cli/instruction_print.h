// Prints a run's instruction tables.
#pragma once

#include "results/results.h"

// Prints nothing if no notebook times an instruction.
void instruction_print_tables(RunResults *results);
