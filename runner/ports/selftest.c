// Puts a few µops of one kind, the guests, among the blockers of another. They take time from the blockers
// only if they have no other port to go to.
#include "ports/selftest.h"

#include "ports/overlaps.h"
#include "ports/series.h"
#include "ports/widths.h"

#include <math.h>
#include <string.h>

// Many guests show whether the ports hold them. A lone one shows what it costs beyond that, since guests that
// follow each other closely hide the cycles that their late results take.
enum { MANY_GUESTS = 8, GUEST_CYCLES = 24, MAX_GUEST_TRIALS = 5, MAX_CLOSING_UOPS = 2 };
// In µops for each guest. One whose result is late can take a second cycle from its port.
static const double HELD_ABOVE = 0.7, LATE_ABOVE = 1.5;
// In µops of a trip. Noise seldom reaches the second, and a fault of a form is a whole µop at least.
static const double NOISE = 0.25, WRONG_BY = 0.75;

typedef struct {
    Trials *trials;
    const ProbedLoop *empty;
    const Blockers *blockers;
    CoreStructure *structure;
    FormWidths widths;
    size_t defining[UNIT_COUNT];                          // each kind's form, or NO_FORM
    TrialSeries (*many)[UNIT_COUNT], (*lone)[UNIT_COUNT]; // by the blockers' form and the guests' kind
} SelfTest;

static UnitKind kind_of(size_t form) {
    return arch_blocker_forms[form].kind;
}

static bool has_ports(const SelfTest *test, UnitKind kind) {
    return kind != UNIT_SLOTS && !test->structure->map.kinds[kind].unavailable;
}

static bool is_set(const SelfTest *test, UnitKind kind) {
    return has_ports(test, kind) && port_map_set_of(&test->structure->map, kind) == kind;
}

static bool holds(const SelfTest *test, UnitKind kind, UnitKind other) {
    return test->structure->map.kinds[kind].holds >> other & 1;
}

// They have read as all or none, beside the loop's own µops.
static bool many_are_settled(const TrialSeries *series) {
    double uops = series->readings->uops,
           own = uops - (uops > series->expected + MANY_GUESTS - NOISE ? MANY_GUESTS : 0);
    return series->tried >= MAX_GUEST_TRIALS || own < series->expected + NOISE;
}

static bool lone_is_settled(const TrialSeries *series) {
    return series->tried >= MAX_GUEST_TRIALS || series->readings->uops < series->expected + NOISE;
}

static TrialSeries guests_among(const SelfTest *test, size_t form, UnitKind guest, double count) {
    size_t guest_form = test->defining[guest];
    return (TrialSeries){test->empty,
                         test->blockers,
                         form,
                         .rate = test->widths.forms[form].whole,
                         .min_cycles = GUEST_CYCLES,
                         .guest = {guest_form, fmax(count, 1 + arch_blocker_forms[guest_form].extra_uops)},
                         .min_trials = 1};
}

static void ask_many(SelfTest *test, size_t form, UnitKind guest) {
    TrialSeries *series = &test->many[form][guest];
    if (series->rate > 0)
        return;
    *series = guests_among(test, form, guest, MANY_GUESTS);
    series->expected = fmin(round(test->widths.forms[form].closing), MAX_CLOSING_UOPS);
    series->is_settled = many_are_settled;
}

static bool run_asked(SelfTest *test, Error *error) {
    size_t count = arch_blocker_form_count * UNIT_COUNT;
    return series_run(test->trials, *test->many, count, test->widths.stretch, error) &&
           series_run(test->trials, *test->lone, count, test->widths.stretch, error);
}

// What each of many guests read; NAN if they were not measured.
static double cost_of_many(const SelfTest *test, size_t form, UnitKind guest) {
    const TrialSeries *series = &test->many[form][guest];
    return series->count ? (series->readings->uops - series->expected) / MANY_GUESTS : NAN;
}

// Each µop takes one issue slot. A form under which an ALU's takes two is fused with its neighbours.
static bool find_slots(SelfTest *test, Error *error) {
    KindPorts *slots = &test->structure->map.kinds[UNIT_SLOTS], alu = {0};
    test->defining[UNIT_ALU] = widths_define(test->trials->arena, &test->widths, UNIT_ALU, INFINITY, &alu);
    slots->unavailable = alu.unavailable ? alu.unavailable : "no blocker fills every issue slot";
    for (size_t form = 0; !alu.unavailable && form < arch_blocker_form_count; form++)
        if (kind_of(form) == UNIT_SLOTS && test->widths.forms[form].whole > 0)
            ask_many(test, form, UNIT_ALU);
    if (!run_asked(test, error))
        return false;
    double fastest = 0;
    for (size_t form = 0; form < arch_blocker_form_count; form++)
        if (fabs(cost_of_many(test, form, UNIT_ALU) - 1) * MANY_GUESTS < 1 + NOISE)
            fastest = fmax(fastest, test->widths.forms[form].whole);
    for (size_t form = 0; form < arch_blocker_form_count; form++) {
        const FormWidth *width = &test->widths.forms[form];
        if (width->whole != fastest ||
            !(fabs(cost_of_many(test, form, UNIT_ALU) - 1) * MANY_GUESTS < WRONG_BY))
            continue;
        double closing = test->many[form][UNIT_ALU].expected;
        if (!slots->unavailable && closing >= test->structure->closing[UNIT_SLOTS])
            continue;
        *slots = (KindPorts){.width = width->measured, .count = (unsigned)fastest, .holds = 1U << UNIT_SLOTS};
        test->structure->closing[UNIT_SLOTS] = closing;
        test->defining[UNIT_SLOTS] = form;
    }
    if (!slots->unavailable)
        test->structure->forms[test->defining[UNIT_SLOTS]].rate = fastest;
    return true;
}

// If no form fills the slots truly, the fastest still shows how many there are at least.
static double issue_width(const SelfTest *test) {
    double width = test->structure->map.kinds[UNIT_SLOTS].count;
    for (size_t form = 0; !test->structure->map.kinds[UNIT_SLOTS].count && form < arch_blocker_form_count;
         form++)
        width = kind_of(form) == UNIT_SLOTS ? fmax(width, test->widths.forms[form].measured) : width;
    return width;
}

// A blocker of several µops would give its kind too few ports. Each of them takes an issue slot.
static bool drop_complex_kinds(SelfTest *test, Error *error) {
    KindPorts *kinds = test->structure->map.kinds;
    if (kinds[UNIT_SLOTS].unavailable)
        return true;
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++)
        if (has_ports(test, kind) && !strchr(arch_blocker_forms[test->defining[kind]].text, ';'))
            ask_many(test, test->defining[UNIT_SLOTS], kind);
    if (!run_asked(test, error))
        return false;
    for (UnitKind kind = UNIT_ALU; kind < UNIT_COUNT; kind++)
        if (cost_of_many(test, test->defining[UNIT_SLOTS], kind) > 1 + HELD_ABOVE)
            kinds[kind].unavailable = "its blocker is several µops on this core";
    return true;
}

// Guests can take time from blockers without being confined to their ports: a core may choose their ports
// badly, or their results may need the blockers' buses. So the two sets must also behave as such when their
// roles are swapped.
static bool holds_guests(const SelfTest *test, UnitKind kind, UnitKind guest) {
    const KindPorts *kinds = test->structure->map.kinds;
    double cost = cost_of_many(test, test->defining[kind], guest);
    if (!(cost > HELD_ABOVE) || kinds[guest].count > kinds[kind].count)
        return false;
    double swapped = cost_of_many(test, test->defining[guest], kind);
    if (kinds[guest].count == kinds[kind].count)
        return swapped > HELD_ABOVE;
    return cost < LATE_ABOVE || (cost < LATE_ABOVE + 1 && !(swapped > HELD_ABOVE / 2));
}

static void note_held(SelfTest *test) {
    KindPorts *kinds = test->structure->map.kinds;
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++) {
        for (UnitKind guest = 0; has_ports(test, kind) && guest < UNIT_COUNT; guest++) {
            const TrialSeries *series = &test->many[test->defining[kind]][guest];
            if (series->rate > 0 && !series->count)
                kinds[kind].unavailable = series->problem;
            kinds[kind].holds |= (KindSet)holds_guests(test, kind, guest) << guest;
        }
    }
}

// Kinds with equally many ports are the same set if each holds the other.
static bool find_equal_kinds(SelfTest *test, Error *error) {
    const KindPorts *kinds = test->structure->map.kinds;
    for (int back = 0; back < 2; back++) {
        for (UnitKind later = 0; later < UNIT_COUNT; later++) {
            for (UnitKind first = 0; first < later; first++) {
                if (!has_ports(test, first) || !has_ports(test, later) ||
                    kinds[first].count != kinds[later].count)
                    continue;
                if (!back)
                    ask_many(test, test->defining[first], later);
                else if (cost_of_many(test, test->defining[first], later) > HELD_ABOVE)
                    ask_many(test, test->defining[later], first);
            }
        }
        if (!run_asked(test, error))
            return false;
        note_held(test);
    }
    return true;
}

static void ask_for_all_sets(SelfTest *test, size_t form) {
    for (UnitKind guest = 0; guest < UNIT_COUNT; guest++)
        if (is_set(test, guest) && form != test->defining[guest])
            ask_many(test, form, guest);
}

// Every kind of a set gets the relations of the set's first kind.
static bool find_held_sets(SelfTest *test, Error *error) {
    PortMap *map = &test->structure->map;
    for (UnitKind set = 0; set < UNIT_COUNT; set++)
        if (is_set(test, set))
            ask_for_all_sets(test, test->defining[set]);
    if (!run_asked(test, error))
        return false;
    note_held(test);
    const PortMap found = *map;
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++) {
        if (!has_ports(test, kind))
            continue;
        UnitKind set = port_map_set_of(&found, kind);
        map->kinds[kind].holds = 0;
        for (UnitKind other = 0; other < UNIT_COUNT; other++)
            if (has_ports(test, other) && found.kinds[set].holds >> port_map_set_of(&found, other) & 1)
                map->kinds[kind].holds |= 1U << other;
    }
    // What the empty loop reads beyond its decrement and its branch is a fault of the blockers.
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++)
        if (has_ports(test, kind))
            test->structure->closing[kind] =
                fmax(0, fmin(round(test->widths.forms[test->defining[port_map_set_of(map, kind)]].closing),
                             holds(test, kind, UNIT_ALU) +
                                 (holds(test, kind, UNIT_BRANCH) || !has_ports(test, UNIT_BRANCH))));
    map->splits_arithmetic = has_ports(test, UNIT_ALU) && has_ports(test, UNIT_BRANCH) &&
                             test->structure->closing[UNIT_ALU] > holds(test, UNIT_ALU, UNIT_BRANCH);
    return true;
}

static void ask_for_lone_guests(SelfTest *test, size_t form) {
    UnitKind kind = kind_of(form);
    for (UnitKind guest = 0; guest < UNIT_COUNT; guest++) {
        TrialSeries *series = &test->lone[form][guest];
        if (!is_set(test, guest) || !holds(test, kind, guest))
            continue;
        *series = guests_among(test, form, guest, 1);
        series->expected = test->structure->closing[kind] + series->guest.count;
        series->is_settled = lone_is_settled;
    }
}

// A form is used if it reads every guest that its set holds. Returns whether it reads all guests truly.
static bool judge_form(SelfTest *test, size_t form) {
    UnitKind kind = kind_of(form);
    FormRecord record = {.rate = test->widths.forms[form].whole};
    bool is_true = true;
    for (UnitKind guest = 0; guest < UNIT_COUNT; guest++) {
        const TrialSeries *many = &test->many[form][guest], *lone = &test->lone[form][guest];
        bool held = holds(test, kind, guest);
        if (!is_set(test, guest))
            continue;
        if ((many->rate > 0 && !many->count) || (held && !lone->count))
            return false;
        double due = test->structure->closing[kind] + (held ? MANY_GUESTS : 0);
        double of_many = many->count ? many->readings->uops - due : 0,
               of_lone = held ? lone->readings->uops - lone->expected : 0;
        if (of_many < -2 * WRONG_BY || of_lone < -WRONG_BY)
            return false;
        record.excess[guest] =
            fmax(of_many > 2 * NOISE ? of_many / MANY_GUESTS : 0, of_lone > 2 * NOISE ? of_lone : 0);
        is_true &= record.excess[guest] == 0;
    }
    test->structure->forms[form] = record;
    return is_true;
}

static bool is_substitute(const SelfTest *test, size_t form, UnitKind set) {
    BlockerUse use = arch_blocker_forms[form].use;
    return (use == BLOCKER_DEFINING || use == BLOCKER_SUBSTITUTE) && form != test->defining[set] &&
           has_ports(test, kind_of(form)) && port_map_set_of(&test->structure->map, kind_of(form)) == set &&
           test->widths.forms[form].whole == test->widths.forms[test->defining[set]].whole;
}

// A set tries its forms in turn, until it has a true one that also leaves the flags alone.
static bool judge_forms(SelfTest *test, Error *error) {
    size_t current[UNIT_COUNT], next[UNIT_COUNT] = {0};
    bool has_true[UNIT_COUNT] = {0}, has_any[UNIT_COUNT] = {0}, more = true;
    for (UnitKind set = 0; set < UNIT_COUNT; set++)
        current[set] = is_set(test, set) ? test->defining[set] : NO_FORM;
    while (more) {
        for (UnitKind set = 0; set < UNIT_COUNT; set++) {
            if (current[set] != NO_FORM) {
                ask_for_all_sets(test, current[set]);
                ask_for_lone_guests(test, current[set]);
            }
        }
        if (!run_asked(test, error))
            return false;
        more = false;
        for (UnitKind set = 0; set < UNIT_COUNT; set++) {
            size_t form = current[set];
            if (form == NO_FORM)
                continue;
            bool is_true = judge_form(test, form),
                 enough = is_true && !test->blockers->forms[form].sets_flags;
            has_true[set] |= is_true;
            has_any[set] |= test->structure->forms[form].rate > 0;
            current[set] = NO_FORM;
            for (; !enough && current[set] == NO_FORM && next[set] < arch_blocker_form_count; next[set]++)
                if (is_substitute(test, next[set], set) &&
                    !(has_true[set] && test->blockers->forms[next[set]].sets_flags))
                    current[set] = next[set];
            more |= current[set] != NO_FORM;
        }
    }
    const PortMap found = test->structure->map;
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++)
        if (has_ports(test, kind) && !has_any[port_map_set_of(&found, kind)])
            test->structure->map.kinds[kind].unavailable = "its blockers misread loops that are known";
    return true;
}

// Forms that turned out to misread are left out.
static double share_of_losses(const SelfTest *test) {
    double lost = 0, all = 0;
    for (size_t form = 0; form < arch_blocker_form_count; form++) {
        for (UnitKind guest = 0; test->structure->forms[form].rate > 0 && guest < UNIT_COUNT; guest++) {
            const TrialSeries *series = &test->many[form][guest];
            if (series->count && !(test->structure->forms[form].excess[guest] > 0)) {
                lost += (double)(series->count - series_agreeing(series, 0));
                all += (double)series->count;
            }
        }
    }
    return all > 0 ? lost / all : 0;
}

bool selftest_run(Trials *trials, const ProbedLoop *empty, const Blockers *blockers, CoreStructure *structure,
                  Error *error) {
    size_t bytes = arch_blocker_form_count * sizeof(TrialSeries[UNIT_COUNT]);
    SelfTest test = {trials,
                     empty,
                     blockers,
                     structure,
                     .many = arena_allocate(trials->arena, bytes),
                     .lone = arena_allocate(trials->arena, bytes)};
    structure_fail(structure, NULL);
    if (!widths_measure(trials, empty, blockers, &test.widths, error) || !find_slots(&test, error))
        return false;
    structure->stretch = test.widths.stretch;
    for (UnitKind kind = UNIT_SLOTS + 1; kind < UNIT_COUNT; kind++)
        test.defining[kind] =
            widths_define(trials->arena, &test.widths, kind, issue_width(&test), &structure->map.kinds[kind]);
    if (!drop_complex_kinds(&test, error) || !find_equal_kinds(&test, error) ||
        !find_held_sets(&test, error) || !judge_forms(&test, error))
        return false;
    structure->losses = share_of_losses(&test);
    return overlaps_find(trials, empty, blockers, test.defining, issue_width(&test), structure, error);
}
