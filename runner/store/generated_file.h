// A measurement's generated.csv: the loops that were written for its kernels with `latency` or `throughput`.
#pragma once

#include "records/measurement.h"
#include "store/folder.h"

// Both succeed, and do nothing, if the measurement has no such kernel.
bool generated_file_write(Folder *folder, const char *stem, const Measurement *measurement, Error *error);
bool generated_file_read(Folder *folder, const char *stem, Measurement *measurement, Error *error);
