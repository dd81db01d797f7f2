// Writes a core's structure as text, and reads it back.
#include "ports/structure.h"

#include "base/text.h"

#include <stdlib.h>

void structure_fail(CoreStructure *structure, const char *reason) {
    *structure = (CoreStructure){.known = true, .stretch = 1};
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++)
        structure->map.kinds[kind] = (KindPorts){reason, .holds = 1U << kind};
}

static const char *key_of(Arena *arena, MapKind which, const char *what, const char *name) {
    return arena_format(arena, "%s%s%s", which == MAP_WIDE ? "wide_" : "", what, name);
}

static void write_row(Arena *arena, Properties *info, const char *key, double first, const double *rest) {
    Buffer text = {0};
    buffer_format(&text, "%g", first);
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++)
        buffer_format(&text, " %.2g", rest[kind]);
    properties_set(arena, info, key, buffer_finish(&text, arena));
}

static bool read_row(const Properties *info, const char *key, double *first, double *rest) {
    char *text = (char *)properties_get(info, key);
    bool present = *text;
    *first = strtod(text, &text);
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++)
        rest[kind] = strtod(text, &text);
    return present;
}

void structure_write(Arena *arena, Properties *info, MapKind which, const CoreStructure *structure) {
    port_map_write(arena, info, which, &structure->map);
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++)
        write_row(arena, info, key_of(arena, which, "unions:", unit_names[kind]), structure->closing[kind],
                  structure->unions[kind]);
    for (size_t i = 0; i < arch_blocker_form_count; i++)
        write_row(arena, info, key_of(arena, which, "blocker:", arch_blocker_forms[i].text),
                  structure->forms[i].rate, structure->forms[i].excess);
    properties_set(arena, info, key_of(arena, which, "probe_stretch", ""),
                   arena_format(arena, "%.6f", structure->stretch));
    properties_set(arena, info, key_of(arena, which, "probe_losses", ""),
                   arena_format(arena, "%.3f", structure->losses));
}

void structure_read(Arena *arena, const Properties *info, MapKind which, CoreStructure *structure) {
    bool known =
        port_map_read(arena, info, which, &structure->map) &&
        text_to_number(properties_get(info, key_of(arena, which, "probe_stretch", "")),
                       &structure->stretch) &&
        text_to_number(properties_get(info, key_of(arena, which, "probe_losses", "")), &structure->losses);
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++)
        known &= read_row(info, key_of(arena, which, "unions:", unit_names[kind]), &structure->closing[kind],
                          structure->unions[kind]);
    for (size_t i = 0; i < arch_blocker_form_count; i++)
        known &= read_row(info, key_of(arena, which, "blocker:", arch_blocker_forms[i].text),
                          &structure->forms[i].rate, structure->forms[i].excess);
    structure->known = known;
}
