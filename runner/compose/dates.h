// What a report says about when its measurements were taken, if it has reused some from earlier runs.
#pragma once

#include "document/builder.h"
#include "results/results.h"

// The day of the run, or the first and the last day if its measurements are from several.
const char *dates_span(RunResults *results);
// Both add nothing to the report of a run that has reused nothing.
void dates_add_sentence(Buffer *text, RunResults *results);
void dates_add_chapter(DocumentBuilder *builder, RunResults *results);
