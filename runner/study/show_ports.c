// Port histograms, and the stacked bar of where µops came from.
#include "study/show.h"

#include "base/text.h"
#include "ports/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PANELS = 8 };

typedef struct {
    const char *metric;
    Datum datum;
} Bar;

// One origin's figures for one kernel. Only those of one CPU share a panel: its port 5 is not another's.
typedef struct {
    const char *title, *cpu, *label;
    Look look;
    bool per_trip;
    Bar *bars;
    size_t count;
} Source;

typedef struct {
    Scene *scene;
    Source *list;
    size_t count;
} Sources;

static bool is_port(const char *metric) {
    return text_starts(metric, "port_") || text_starts(metric, "dispatched_") ||
           text_starts(metric, "fp_pipe_");
}

static void add_bar(Arena *arena, Source *source, const char *metric, Datum datum) {
    *PUSH(arena, source->bars, source->count) = (Bar){metric, datum};
}

static void keep(Sources *sources, Source source) {
    if (source.count)
        *PUSH(sources->scene->arena, sources->list, sources->count) = source;
}

static const char *cpu_of(const Subject *subject) {
    return facts_get(&subject->sighting->review->run.folder.facts, "uarch");
}

static Datum datum_of(const Estimate *estimate) {
    return scene_datum(&(Outcome){
        .status = estimate->status, .value = estimate->value, .low = estimate->low, .high = estimate->high});
}

static void add_counted(Sources *sources, const Subject *subject, const char *title) {
    Scene *scene = sources->scene;
    Source source = {title, cpu_of(subject), "counted", LOOK_MEASURED, false, NULL, 0};
    const char *reason = "the measurement's `counters` do not include \"ports\"";
    bool any = false;
    for (const Estimate *at = subject->point->estimates;
         at < subject->point->estimates + subject->point->estimate_count; at++) {
        if (at->origin != ORIGIN_COUNTED || !(is_port(at->name) || text_equal(at->name, "ports")))
            continue;
        any |= isfinite(at->value);
        reason = isfinite(at->value) ? reason : at->note;
        add_bar(scene->arena, &source, at->name, datum_of(at));
    }
    if (any)
        keep(sources, source);
    else
        sentence_add(&scene->detail, "Nothing was counted: %s", reason);
}

static void add_modelled(Sources *sources, const Subject *subject, const char *title) {
    Scene *scene = sources->scene;
    const char *model = scene->cell->model ? scene->cell->model : "";
    const char *reason =
        subject->point->listing.count ? "the run has no such model; measure again" : subject->point->note;
    Source source = {
        title, *model ? model : cpu_of(subject), "modelled (llvm-mca)", LOOK_MODELLED, false, NULL, 0};
    for (const Modelled *at = subject->point->modelled;
         at < subject->point->modelled + subject->point->modelled_count; at++) {
        if (!text_equal(at->model, model) || text_equal(at->metric, "cycles"))
            continue;
        reason = at->note;
        source.per_trip = strstr(at->note, PER_TRIP_NOTE);
        if (isfinite(at->value))
            add_bar(scene->arena, &source, at->metric, (Datum){0, at->value, NAN, NAN, MARK_OK});
    }
    sentence_add(&scene->detail,
                 source.count ? "Modelled bars are a model, not a measurement: %s"
                              : "Nothing was modelled: %s",
                 reason);
    keep(sources, source);
}

static void add_published(Sources *sources, bool (*wanted)(const char *metric)) {
    const Scene *scene = sources->scene;
    const Published *end = scene->cell->published + scene->cell->published_count;
    for (const Published *at = scene->cell->published; at < end;) {
        Source source = {at->kernel, scene->cell->published_cpu, "published", LOOK_PUBLISHED, false, NULL, 0};
        for (; at < end && at->kernel == source.title; at++)
            if (wanted(at->metric))
                add_bar(scene->arena, &source, at->metric, (Datum){0, at->value, NAN, NAN, MARK_OK});
        keep(sources, source);
    }
}

static bool share_a_panel(const Source *a, const Source *b) {
    return text_equal(a->title, b->title) && text_equal(a->cpu, b->cpu) && a->per_trip == b->per_trip;
}

// Whether `merged`, such as port_2_3, includes the single port `metric`.
static bool includes(Arena *arena, const char *merged, const char *metric) {
    return text_starts(metric, "port_") && text_match(NULL, merged, "^port(_[0-9]+){2,}$", NULL, 0) &&
           strstr(arena_format(arena, "%s_", merged), arena_format(arena, "%s_", metric + strlen("port")));
}

// Ports that are counted together stay together, and the model's are added up to match.
static Datum value_in(Arena *arena, const Source *source, const char *category) {
    Datum sum = {0, NAN, NAN, NAN, MARK_OK};
    for (const Bar *bar = source->bars; bar < source->bars + source->count; bar++) {
        if (text_equal(bar->metric, category))
            return bar->datum;
        if (includes(arena, category, bar->metric))
            sum.value = (isnan(sum.value) ? 0 : sum.value) + bar->datum.value;
    }
    return sum;
}

static int naturally(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

// The same for all panels of a CPU. A model's units that no kernel here uses are left out, unless numbered.
static const char **categories_of(const Sources *sources, const char *cpu, size_t *count) {
    Arena *arena = sources->scene->arena;
    const char **all = NULL, **kept = NULL;
    size_t all_count = 0;
    for (const Source *source = sources->list; source < sources->list + sources->count; source++) {
        for (const Bar *bar = source->bars;
             text_equal(source->cpu, cpu) && bar < source->bars + source->count; bar++) {
            if (source->look != LOOK_MODELLED || bar->datum.value > 0 ||
                text_match(NULL, bar->metric, "^port_[0-9]", NULL, 0))
                *PUSH(arena, all, all_count) = bar->metric;
            else
                sentence_add(&sources->scene->detail, "Units that the model leaves idle are not drawn");
        }
    }
    if (all_count)
        qsort(all, all_count, sizeof *all, naturally);
    *count = 0;
    for (size_t i = 0; i < all_count; i++) {
        bool covered = i && text_equal(all[i], all[i - 1]);
        for (size_t j = 0; j < all_count; j++)
            covered |= !text_equal(all[j], all[i]) && includes(arena, all[j], all[i]);
        if (!covered)
            *PUSH(arena, kept, *count) = all[i];
    }
    return kept;
}

static const char *short_name(Arena *arena, const char *metric) {
    const char *groups[3];
    if (!text_match(arena, metric, "^(port_|dispatched_)(Zn[0-9]?|[NV][0-9]Unit)?(.+)", groups, 3))
        return metric;
    for (char *at = (char *)groups[2]; *at; at++)
        *at = *at == '_' && at[1] >= '0' && at[1] <= '9' ? '+' : *at;
    return groups[2];
}

static Panel panel_of(const Sources *sources, const Source *first, const char *unit) {
    Arena *arena = sources->scene->arena;
    size_t count, series_count = 0;
    const char **categories = categories_of(sources, first->cpu, &count),
               **names = NEW(arena, const char *, count);
    Series *series = NULL;
    for (size_t i = 0; i < count; i++)
        names[i] = short_name(arena, categories[i]);
    for (const Source *source = first; source < sources->list + sources->count; source++) {
        if (!share_a_panel(first, source))
            continue;
        Datum *data = NEW(arena, Datum, count);
        for (size_t i = 0; i < count; i++)
            data[i] = value_in(arena, source, categories[i]);
        *PUSH(arena, series, series_count) = (Series){source->label, data, count, source->look};
    }
    return (Panel){arena_format(arena, "%s on %s", first->title,
                                text_equal(first->cpu, "unknown") ? "an unknown CPU" : first->cpu),
                   {{"port", names, count, false, false},
                    {.label = first->per_trip ? "µops per trip of the hot loop" : unit},
                    series,
                    series_count,
                    false}};
}

static size_t shown_count(Scene *scene) {
    if (scene->count > MOST_PANELS)
        sentence_add(&scene->detail, "These are the first %d of %zu points; `where` selects among them",
                     MOST_PANELS, scene->count);
    return scene->count < MOST_PANELS ? scene->count : MOST_PANELS;
}

static const char *unit_of(const Scene *scene) {
    for (size_t i = 0; i < scene->count; i++)
        if (scene->subjects[i].point->per != 1)
            return "µops per operation";
    return "µops per iteration";
}

static const char *const origins_of_uops[][2] = {{"lsd_uops", "LSD"},
                                                 {"dsb_uops", "DSB"},
                                                 {"mite_uops", "MITE"},
                                                 {"ms_uops", "microcode"},
                                                 {"ops_from_loop_buffer", "loop buffer"},
                                                 {"ops_from_opcache", "op cache"},
                                                 {"ops_from_decoder", "decoder"}};

static bool is_origin_of_uops(const char *metric) {
    for (size_t i = 0; i < COUNT_OF(origins_of_uops); i++)
        if (text_equal(metric, origins_of_uops[i][0]))
            return true;
    return false;
}

// Returns the reason if nothing was counted.
static const char *gather_frontend(Sources *sources) {
    Scene *scene = sources->scene;
    const char *reason =
        "this CPU has no such events, or the measurement's `counters` do not include \"frontend\"";
    for (size_t i = 0, count = shown_count(scene); i < count; i++) {
        const Point *point = scene->subjects[i].point;
        Source source = {scene_label(scene, &scene->subjects[i], NO_KEY, NO_KEY),
                         cpu_of(&scene->subjects[i]),
                         "counted",
                         LOOK_MEASURED,
                         false,
                         NULL,
                         0};
        for (const Estimate *at = point->estimates; at < point->estimates + point->estimate_count; at++) {
            if (is_origin_of_uops(at->name) && isfinite(at->value))
                add_bar(scene->arena, &source, at->name, datum_of(at));
            else if (is_origin_of_uops(at->name))
                reason = at->note;
        }
        keep(sources, source);
    }
    return sources->count ? NULL : reason;
}

static void add_frontend(Sources *sources, const char *caption) {
    Scene *scene = sources->scene;
    Arena *arena = scene->arena;
    const char **names = NEW(arena, const char *, sources->count);
    Series *series = NULL;
    size_t series_count = 0;
    for (size_t i = 0; i < sources->count; i++)
        names[i] = arena_format(arena, "%s (%s, %s)", sources->list[i].title, sources->list[i].label,
                                sources->list[i].cpu);
    for (size_t origin = 0; origin < COUNT_OF(origins_of_uops); origin++) {
        Datum *data = NEW(arena, Datum, sources->count);
        bool any = false;
        for (size_t i = 0; i < sources->count; i++) {
            data[i] = value_in(arena, &sources->list[i], origins_of_uops[origin][0]);
            any |= isfinite(data[i].value);
        }
        if (any)
            *PUSH(arena, series, series_count) =
                (Series){origins_of_uops[origin][1], data, sources->count, sources->list->look};
    }
    Block *block = pages_add(scene->pages, BLOCK_BARS, caption);
    block->bars = (Bars){
        {NULL, names, sources->count, false, false}, {.label = unit_of(scene)}, series, series_count, true};
    scene_finish(scene, block);
}

static void add_absence(Scene *scene, const char *caption) {
    Block *block = pages_add(scene->pages, BLOCK_CALLOUT, caption);
    block->label = "Not drawn";
    block->tone = TONE_MUTED;
    scene_finish(scene, block);
}

bool show_frontend(Scene *scene, Error *error) {
    (void)error;
    Sources sources = {scene, NULL, 0};
    const char *reason = gather_frontend(&sources),
               *caption = scene->caption ? scene->caption : "Where the µops came from";
    if (reason)
        sentence_add(&scene->detail, "Nothing was counted: %s", reason);
    add_published(&sources, is_origin_of_uops);
    if (sources.count)
        add_frontend(&sources, caption);
    else
        add_absence(scene, caption);
    return true;
}

bool show_ports(Scene *scene, Error *error) {
    (void)error;
    Sources sources = {scene, NULL, 0}, frontend = {scene, NULL, 0};
    const char *caption = scene->caption ? scene->caption : "µops on each port";
    for (size_t i = 0, count = shown_count(scene); i < count; i++) {
        const char *title = scene_label(scene, &scene->subjects[i], NO_KEY, NO_KEY);
        add_counted(&sources, &scene->subjects[i], title);
        add_modelled(&sources, &scene->subjects[i], title);
    }
    add_published(&sources, is_port);
    Panel *panels = NULL;
    size_t count = 0;
    for (const Source *source = sources.list; source < sources.list + sources.count; source++) {
        const Source *first = sources.list;
        while (!share_a_panel(first, source))
            first++;
        if (first == source) {
            Panel panel = panel_of(&sources, first, unit_of(scene));
            *PUSH(scene->arena, panels, count) = panel;
        }
    }
    if (count) {
        Block *block = pages_add(scene->pages, BLOCK_HISTOGRAMS, caption);
        block->histograms = (Histograms){panels, count};
        scene_finish(scene, block);
    } else {
        add_absence(scene, caption);
    }
    gather_frontend(&frontend);
    add_published(&frontend, is_origin_of_uops);
    if (frontend.count)
        add_frontend(&frontend, "Where the µops came from");
    return true;
}
