// Sets machine code, with the 32- and 64-byte boundaries that it meets.
#pragma once

#include "document.h"
#include "flow.h"

void layout_listing(Flow *flow, const CodeListing *listing);
