// Times each form of blocker in an empty loop.
#include "ports/widths.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

static const double WHOLE_WITHIN = 0.03; // relative
// With the loop's closing µops, one of the counts is a multiple of most widths.
static const double counts[] = {120, 119, 180};

// The loop's own branch may or may not run on the same ports, so it counts as half a blocker.
static FormWidth width_of(const Trial *trials) {
    FormWidth width = {.measured = NAN, .closing = NAN};
    for (const Trial *trial = trials; trial < trials + COUNT_OF(counts); trial++) {
        width.measured = fmax(width.measured, (trial->insertion.shares->count + 0.5) / trial->cycles);
        width.problem = trial->problem ? trial->problem : width.problem;
    }
    if (fabs(width.measured / round(width.measured) - 1) <= WHOLE_WITHIN)
        width.whole = round(width.measured);
    for (const Trial *trial = trials; trial < trials + COUNT_OF(counts); trial++)
        width.closing = fmin(width.closing, trial->cycles * width.whole - trial->insertion.shares->count);
    return width;
}

bool widths_measure(Trials *trials, const ProbedLoop *empty, const Blockers *blockers, FormWidths *widths,
                    Error *error) {
    size_t first = trials->count, stretch_count = 0;
    for (size_t form = 0; form < arch_blocker_form_count; form++)
        for (size_t i = 0; arch_blocker_forms[form].use != BLOCKER_JUMP && i < COUNT_OF(counts); i++)
            trials_add(trials, (Trial){empty, blockers, .insertion.shares = {{form, counts[i]}}});
    if (!trials_run(trials, error))
        return false;
    double stretches[MAX_BLOCKER_FORMS];
    const Trial *own = trials->list + first;
    for (size_t form = 0; form < arch_blocker_form_count; form++) {
        FormWidth *width = &widths->forms[form];
        *width = (FormWidth){.measured = NAN};
        if (arch_blocker_forms[form].use == BLOCKER_JUMP)
            continue;
        *width = width_of(own);
        own += COUNT_OF(counts);
        if (width->whole > 0)
            stretches[stretch_count++] = 1 + (width->closing - round(width->closing)) / counts[0];
    }
    widths->stretch = stretch_count ? stats_median(stretches, stretch_count) : 1;
    return true;
}

static const char *why_unfit(Arena *arena, const FormWidth *width) {
    if (isnan(width->measured))
        return strstr(width->problem, "illegal instruction") ? "this CPU lacks its blocker" : width->problem;
    return width->whole > 0
               ? "its blockers run as fast as the core issues"
               : arena_format(arena, "its blockers run %.2f a cycle, no whole number", width->measured);
}

size_t widths_define(Arena *arena, const FormWidths *widths, UnitKind kind, double slots, KindPorts *ports) {
    size_t chosen = NO_FORM;
    double undisturbed = 0;
    for (size_t form = 0; form < arch_blocker_form_count; form++) {
        const FormWidth *width = &widths->forms[form];
        BlockerUse use = arch_blocker_forms[form].use;
        if (arch_blocker_forms[form].kind != kind)
            continue;
        if (use == BLOCKER_WIDTH && width->whole > 0)
            undisturbed = width->measured;
        if (use != BLOCKER_DEFINING || chosen != NO_FORM)
            continue;
        if (width->whole > 0 && width->whole < slots - 0.5)
            chosen = form;
        else if (!ports->unavailable)
            ports->unavailable = why_unfit(arena, width);
    }
    if (chosen != NO_FORM) {
        ports->unavailable = NULL;
        ports->width = fmax(widths->forms[chosen].measured, undisturbed);
        ports->count = (unsigned)round(ports->width);
    }
    return chosen;
}
