// The points of a measurement that did without the gate, and the evidence for that.
#pragma once

#include "records/measurement.h"
#include "store/folder.h"

// A measurement with no such point has no file.
bool ungated_file_write(Folder *folder, const char *stem, const Measurement *measurement, Error *error);
bool ungated_file_read(Folder *folder, const char *stem, Measurement *measurement, Error *error);
