// Words a run's selection for the terminal.
#include "cli/selection_lines.h"

#include "base/text.h"
#include "cli/terminal.h"
#include "document/wording.h"

enum { MAX_NAMES_LISTED = 4, MAX_REASONS_LISTED = 8 };

static bool is_alike(const Selected *a, const Selected *b) {
    return a->fate == b->fate && text_equal(a->obstacle, b->obstacle);
}

// Lists the measurements that are like the first, and marks them in `listed`.
static const char *list_alike(Arena *arena, const Selection *selection, size_t first, bool *listed) {
    Buffer names = {0};
    size_t count = 0;
    for (size_t i = first; i < selection->count; i++) {
        const Selected *selected = &selection->list[i];
        if (!is_alike(selected, &selection->list[first]))
            continue;
        listed[i] = true;
        if (++count <= MAX_NAMES_LISTED)
            buffer_format(&names, "%s%s/%s", count > 1 ? ", " : "", selected->record->notebook,
                          selected->record->measurement);
    }
    if (count > MAX_NAMES_LISTED)
        buffer_format(&names, " and %zu more", count - MAX_NAMES_LISTED);
    return buffer_finish(&names, arena);
}

static void print_obstacles(Arena *arena, const Selection *selection) {
    bool *listed = NEW(arena, bool, selection->count);
    size_t reasons = 0, others = 0;
    for (size_t i = 0; i < selection->count; i++) {
        const Selected *selected = &selection->list[i];
        if (!selected->obstacle || listed[i])
            continue;
        if (reasons++ < MAX_REASONS_LISTED)
            terminal_say("  %s %s: %s", selected->fate == FATE_MEASURED ? "measuring" : "leaving out",
                         list_alike(arena, selection, i, listed), selected->obstacle);
        else
            others++;
    }
    if (others)
        terminal_say("  and %zu more, for other reasons", others);
}

void selection_lines_print(const Selection *selection, const char *folder) {
    Study *study = selection->study;
    Arena *arena = &study->arena;
    size_t counts[FATE_COUNT] = {0}, points = 0;
    for (const Selected *selected = selection->list; selected < selection->list + selection->count;
         selected++) {
        counts[selected->fate]++;
        points += selected->fate == FATE_MEASURED ? selected->planned->spec.point_count : 0;
    }
    const char *all = wording_count(arena, selection->count, "measurement");
    if (selection->reuse && selection->reuse->problem) {
        terminal_say("reusing nothing from %s: %s", selection->options->reuse, selection->reuse->problem);
    } else if (selection->reuse) {
        terminal_say("reusing %zu of %s from %s", counts[FATE_REUSED], all, selection->options->reuse);
        print_obstacles(arena, selection);
    }
    if (counts[FATE_LEFT_OUT])
        terminal_say("leaving out %zu of %s", counts[FATE_LEFT_OUT], all);
    terminal_say("measuring %s on %s into %s",
                 points || !selection->count ? wording_count(arena, points, "point") : "only the controls",
                 wording_machine(arena, &study->host.info), folder);
}
