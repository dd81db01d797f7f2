// The report of several runs.
#pragma once

#include "compare/changes.h"

Document document_compare(Comparison *comparison, const Changes *changes);
