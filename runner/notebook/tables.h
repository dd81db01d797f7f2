// Reads lua/cpus.lua, lua/events.lua, lua/port_names.lua and lua/glossary.lua.
#pragma once

#include "host/host.h"

Catalog tables_load(Arena *arena);
// Terms and their meanings.
Properties tables_glossary(Arena *arena);
