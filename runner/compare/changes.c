// What changed from each run to the next one on the same kind of CPU.
#include "compare/changes.h"

#include "base/text.h"
#include "study/wording.h"

#include <math.h>
#include <stdlib.h>

static const double LEAST_CHANGE = 0.02;
enum { MOST_SHOWN = 200 };

static bool can_judge(const Estimate *estimate) {
    return estimate && estimate->status < STATUS_NOISY && isfinite(estimate->low) && isfinite(estimate->high);
}

// A count near zero may double and mean nothing, so counts are set against one event an iteration at least.
static double size_of(const Point *point, const Estimate *before, const Estimate *after) {
    double least_scale = text_equal(before->name, "cycles") ? 0 : 1 / point->per;
    return fabs(after->value - before->value) / fmax(fabs(before->value), least_scale);
}

// Like is set against like: counted cycles if both runs have them, else calibrated ones. Nanoseconds follow
// the clock's speed, and would only repeat the cycles.
static void judge_point(Arena *arena, Changes *changes, const char *stem, const Point *old,
                        const Point *point) {
    Pair *pair = &changes->pairs[changes->pair_count - 1];
    size_t earlier_count = changes->count;
    bool judged = false, cycles_judged = false;
    for (const Estimate *after = point->estimates; after < point->estimates + point->estimate_count;
         after++) {
        const Estimate *before = point_estimate(old, after->name, after->origin);
        bool cycles = text_equal(after->name, "cycles");
        if (after->origin > ORIGIN_CALIBRATED || !can_judge(before) || !can_judge(after) ||
            (cycles && cycles_judged))
            continue;
        judged = true;
        cycles_judged |= cycles;
        double size = size_of(old, before, after);
        if ((after->low > before->high || after->high < before->low) && size > LEAST_CHANGE) {
            Change change = {changes->pair_count - 1,
                             arena_format(arena, "%s %s", stem, point->label),
                             old,
                             point,
                             before,
                             after,
                             size,
                             changes->count};
            *PUSH(arena, changes->list, changes->count) = change;
        }
    }
    pair->judged += judged;
    pair->changed += changes->count > earlier_count;
    pair->unjudged += !judged;
}

static void judge_book(Arena *arena, Changes *changes, const Book *earlier, const Book *later) {
    for (size_t i = 0; later && i < later->notebook.measurement_count; i++) {
        const Measurement *after = later->results[i], *before = comparison_measurement(earlier, after->name);
        const char *stem = arena_format(arena, "%s/%s", later->name, after->name);
        Map index = before ? comparison_index(arena, before) : (Map){0};
        for (const Point *point = after->points; point < after->points + after->point_count; point++) {
            const Point *old = map_get(&index, hash_text(HASH_START, point->label));
            if (old && old->status < STATUS_SKIPPED && point->status < STATUS_SKIPPED)
                judge_point(arena, changes, stem, old, point);
        }
    }
}

static int by_size(const void *a, const void *b) {
    const Change *x = a, *y = b;
    return x->size != y->size ? (x->size > y->size ? -1 : 1) : (x->order > y->order) - (x->order < y->order);
}

Changes changes_find(const Comparison *comparison) {
    const Member *members = comparison->members;
    Changes changes = {0};
    for (size_t later = 1; later < comparison->count; later++) {
        if (members[later].kind == later)
            continue;
        size_t earlier = later - 1;
        while (members[earlier].kind != members[later].kind)
            earlier--;
        *PUSH(comparison->arena, changes.pairs, changes.pair_count) =
            (Pair){.earlier = &members[earlier], .later = &members[later]};
        for (size_t i = 0; i < comparison->topic_count; i++)
            judge_book(comparison->arena, &changes, comparison->topics[i].books[earlier],
                       comparison->topics[i].books[later]);
    }
    if (changes.count)
        qsort(changes.list, changes.count, sizeof *changes.list, by_size);
    return changes;
}

const char *changes_summary(Arena *arena, const Pair *pair) {
    Buffer text = {0};
    buffer_format(&text, "From run %s to run %s, ", pair->earlier->label, pair->later->label);
    if (pair->judged)
        buffer_format(&text, "%zu of %s changed by more than both intervals and 2%%", pair->changed,
                      wording_count(arena, pair->judged, "point"));
    else
        buffer_text(&text, "nothing could be compared");
    if (pair->unjudged)
        buffer_format(&text, "; %s had no interval or no quiet core in one of the runs",
                      wording_count(arena, pair->unjudged, pair->judged ? "more point" : "point"));
    else if (!pair->judged)
        buffer_text(&text, "; they have no point in common");
    return buffer_finish(&text, arena);
}

static const char *value_of(Arena *arena, const Estimate *estimate) {
    return wording_estimate(arena, estimate->status, estimate->value, estimate->low, estimate->high);
}

// A percentage needs a base that is clear of zero.
static const char *difference_of(Arena *arena, const Change *change) {
    double before = change->before->value, after = change->after->value;
    return change->before->low > 0 ? arena_format(arena, "%+.1f%%", 100 * (after / before - 1))
                                   : arena_format(arena, "%+.3g", after - before);
}

static bool has_other_code(const Change *change) {
    return !text_equal(change->old_point->code_hash, change->new_point->code_hash) ||
           change->old_point->per != change->new_point->per;
}

const char *changes_sentence(Arena *arena, const Change *change) {
    return arena_format(arena, "%s: %s (%s) from %s to %s, %s%s", change->place, change->after->name,
                        origin_names[change->after->origin], value_of(arena, change->before),
                        value_of(arena, change->after), difference_of(arena, change),
                        has_other_code(change) ? ", with other code" : "");
}

static void show_pairs(const Changes *changes, Pages *pages) {
    Arena *arena = pages->arena;
    Grid grid = grid_start(arena, "from run|to run|>points compared|>changed|>could not be compared");
    for (const Pair *pair = changes->pairs; pair < changes->pairs + changes->pair_count; pair++) {
        grid_cell(&grid, pair->earlier->label);
        grid_cell(&grid, pair->later->label);
        grid_cell(&grid, arena_format(arena, "%zu", pair->judged));
        grid_cell(&grid, pair->judged ? arena_format(arena, "%zu", pair->changed) : NULL)->tone =
            pair->changed ? TONE_CAUTION : TONE_PLAIN;
        grid_cell(&grid, arena_format(arena, "%zu", pair->unjudged));
    }
    pages_add_grid(pages, &grid, "Points that changed by more than both intervals and 2%")->detail =
        "A point cannot be compared if it had no interval or no quiet core in one of the runs.";
}

static void show_list(const Changes *changes, Pages *pages) {
    Arena *arena = pages->arena;
    Grid grid = grid_start(arena, "runs|*point|metric|>before|>after|>change|code");
    for (size_t i = 0; i < changes->count && i < MOST_SHOWN; i++) {
        const Change *change = &changes->list[i];
        const Pair *pair = &changes->pairs[change->pair];
        grid_cell(&grid, changes->pair_count > 1
                             ? arena_format(arena, "%zu to %zu", pair->earlier->number, pair->later->number)
                             : NULL);
        grid_cell(&grid, change->place);
        grid_cell(&grid, change->after->name)->below = origin_names[change->after->origin];
        grid_cell(&grid, value_of(arena, change->before));
        grid_cell(&grid, value_of(arena, change->after));
        grid_cell(&grid, difference_of(arena, change))->tone = TONE_CAUTION;
        grid_cell(&grid, has_other_code(change) ? "differs" : NULL);
    }
    pages_add_grid(pages, &grid, "The changes, the largest first")->detail = arena_format(
        arena, "Values are per iteration, or per operation where the kernel sets per, with 95%% intervals.%s",
        changes->count > MOST_SHOWN
            ? arena_format(arena, " These are the first %d of %zu.", MOST_SHOWN, changes->count)
            : "");
}

void changes_show(const Changes *changes, Pages *pages) {
    if (!changes->pair_count)
        return;
    pages_add(pages, BLOCK_CHAPTER, "Changes on one kind of CPU");
    if (changes->pair_count == 1)
        pages_add(pages, BLOCK_PARAGRAPH,
                  arena_format(pages->arena, "%s.", changes_summary(pages->arena, changes->pairs)));
    else
        show_pairs(changes, pages);
    if (changes->count)
        show_list(changes, pages);
}
