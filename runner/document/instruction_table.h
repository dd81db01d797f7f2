// A notebook's table of latencies, throughputs and ports, for the report and the terminal alike.
#pragma once

#include "code/compile.h"
#include "document/builder.h"
#include "results/results.h"

typedef struct {
    TableBuilder table; // it has no cells if the notebook times no instruction
    const char *legend; // the units and origins of its numbers
    Words notes;        // its cells refer to these by number, from [1]
} InstructionTable;

InstructionTable instruction_table_of(RunResults *results, const NotebookResults *notebook);
