// instructions.csv: the instruction tables of a whole run. It is derived, and never read.
#pragma once

#include "results/results.h"

// The contents have no bytes if no notebook times an instruction.
Contents instructions_csv(RunResults *results);
// Writes it into the run's folder, if it has any.
bool instructions_csv_store(RunResults *results, Error *error);
