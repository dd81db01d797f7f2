// Sets a table in the style of booktabs.
#pragma once

#include "document.h"
#include "flow.h"

void layout_table(Flow *flow, const Table *table);
