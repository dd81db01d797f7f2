// The report of several runs: claims by machine, what changed, and the figures with a series for each run.
#include "study/compose.h"

#include "base/hash.h"
#include "base/text.h"
#include "study/show.h"
#include "study/wording.h"

#include <math.h>
#include <string.h>

static const double LEAST_CHANGE = 0.02;
enum { RUNS_PER_TABLE = 5, MOST_RUNS_PER_FIGURE = 8, MOST_CHANGES = 200, MOST_UNMATCHED = 40 };

typedef struct {
    Pages pages;
    Review *reviews;
    const char **labels;
    size_t count;
    Grid unmatched;
} Comparison;

static const Facts *facts_of(const Comparison *comparison, size_t run) {
    return &comparison->reviews[run].run.folder.facts;
}

static bool share_a_cpu(const Comparison *comparison, size_t first, size_t second) {
    return text_equal(facts_get(facts_of(comparison, first), "cpu_id"),
                      facts_get(facts_of(comparison, second), "cpu_id"));
}

static Book *book_named(const Review *review, const char *name) {
    for (Book *book = review->books; book < review->books + review->book_count; book++)
        if (text_equal(book->name, name))
            return book;
    return NULL;
}

static const Measurement *measurement_named(const Book *book, const char *name) {
    for (size_t i = 0; book && i < book->notebook.measurement_count; i++)
        if (text_equal(book->results[i]->name, name))
            return book->results[i];
    return NULL;
}

static const Finding *finding_like(const Review *review, const Finding *model) {
    for (const Finding *finding = review->findings; finding < review->findings + review->finding_count;
         finding++)
        if (text_equal(finding->book->name, model->book->name) &&
            text_equal(finding->cell->id, model->cell->id))
            return finding;
    return NULL;
}

static void add_runs(Comparison *comparison) {
    Arena *arena = comparison->pages.arena;
    Grid grid = grid_start(arena, "run|folder|machine|date|points|verdicts");
    for (size_t i = 0; i < comparison->count; i++) {
        const Review *review = &comparison->reviews[i];
        size_t statuses[STATUS_COUNT] = {0};
        review_count_statuses(review, statuses);
        grid_cell(&grid, comparison->labels[i]);
        const char *name = ""; // the whole path could name a user
        text_match(arena, review->run.folder.path, "([^/]*)/*$", &name, 1);
        grid_cell(&grid, name);
        grid_cell(&grid, wording_machine(arena, facts_of(comparison, i)));
        grid_cell(&grid, facts_get(facts_of(comparison, i), "date"));
        grid_cell(&grid,
                  arena_format(arena, "%s%s", wording_tally(arena, statuses, status_names, STATUS_COUNT),
                               review->caution_count ? "; its folder was edited" : ""));
        grid_cell(&grid, review->finding_count ? wording_verdicts(arena, review) : NULL);
    }
    pages_add_grid(&comparison->pages, &grid, "The runs");
}

static void add_claim_row(const Comparison *comparison, Grid *grid, const Finding *model, size_t first,
                          size_t end) {
    grid_cell(grid, text_equal(model->cell->id, model->cell->text) ? NULL : model->cell->id);
    grid_cell(grid, model->cell->text);
    grid_cell(grid, wording_published(grid->arena, model->cell));
    for (size_t run = first; run < end; run++) {
        const Finding *finding = finding_like(&comparison->reviews[run], model);
        const Outcome *outcome = finding ? &finding->outcome : NULL;
        grid_cell(grid, !finding ? "not in this run"
                                 : arena_format(grid->arena, "%s %s", verdict_names[finding->verdict],
                                                wording_value(grid->arena, outcome->value, outcome->low,
                                                              outcome->high)))
            ->tone = finding ? compose_verdict_tone(finding->verdict) : TONE_MUTED;
    }
}

static void add_claims(Comparison *comparison) {
    for (size_t first = 0; first < comparison->count; first += RUNS_PER_TABLE) {
        size_t end = first + RUNS_PER_TABLE < comparison->count ? first + RUNS_PER_TABLE : comparison->count;
        Grid grid = grid_start(comparison->pages.arena, "|claim|published");
        for (size_t run = first; run < end; run++)
            grid_column(&grid, comparison->labels[run], false);
        for (const Review *review = comparison->reviews; review < comparison->reviews + comparison->count;
             review++) {
            for (const Finding *finding = review->findings;
                 finding < review->findings + review->finding_count; finding++) {
                const Review *earliest = comparison->reviews;
                while (!finding_like(earliest, finding))
                    earliest++;
                if (earliest == review)
                    add_claim_row(comparison, &grid, finding, first, end);
            }
        }
        if (grid.cell_count)
            pages_add_grid(&comparison->pages, &grid, "Verdicts and measured values, by run");
    }
}

static void note_unmatched(Comparison *comparison, size_t run, const char *what) {
    if (comparison->unmatched.cell_count < (size_t)2 * MOST_UNMATCHED) {
        grid_cell(&comparison->unmatched, comparison->labels[run]);
        grid_cell(&comparison->unmatched, what);
    }
}

// The intervals must be apart, and the values over 2% too.
static bool has_changed(const Estimate *before, const Estimate *after) {
    return (after->low > before->high || after->high < before->low) &&
           fabs(after->value - before->value) > LEAST_CHANGE * fabs(before->value);
}

static size_t add_changes_in(Grid *grid, const char *name, const Measurement *before,
                             const Measurement *after, size_t *matched) {
    Arena *arena = grid->arena;
    Map points = {0};
    size_t changed = 0;
    for (Point *point = before->points; point < before->points + before->point_count; point++)
        *map_slot(arena, &points, hash_text(HASH_START, point->label)) = point;
    for (const Point *point = after->points; point < after->points + after->point_count; point++) {
        const Point *old = map_get(&points, hash_text(HASH_START, point->label));
        const Estimate *first = old ? point_estimate(old, "cycles", ORIGIN_COUNT) : NULL,
                       *second = point_estimate(point, "cycles", ORIGIN_COUNT);
        bool comparable = old && first->status < STATUS_NOISY && second->status < STATUS_NOISY;
        *matched += comparable;
        if (!comparable || !has_changed(first, second))
            continue;
        changed++;
        if (grid->cell_count == MOST_CHANGES * grid->column_count)
            continue;
        grid_cell(grid, arena_format(arena, "%s %s", name, point->label));
        grid_cell(grid, wording_estimate(arena, first->status, first->value, first->low, first->high));
        grid_cell(grid, wording_estimate(arena, second->status, second->value, second->low, second->high));
        grid_cell(grid, arena_format(arena, "%+.1f%%", 100 * (second->value / first->value - 1)))->tone =
            TONE_CAUTION;
        grid_cell(grid, text_equal(old->code_hash, point->code_hash) ? NULL : "differs");
    }
    return changed;
}

static bool add_changes(Comparison *comparison, size_t earlier, size_t later) {
    Arena *arena = comparison->pages.arena;
    const Review *review = &comparison->reviews[later];
    Grid grid = grid_start(arena, "point|>cycles before|>cycles after|>change|code");
    size_t changed = 0, matched = 0;
    for (const Book *book = review->books; book < review->books + review->book_count; book++) {
        for (size_t i = 0; i < book->notebook.measurement_count; i++) {
            const Measurement *after = book->results[i],
                              *before = measurement_named(
                                  book_named(&comparison->reviews[earlier], book->name), after->name);
            changed += before ? add_changes_in(&grid, arena_format(arena, "%s/%s", book->name, after->name),
                                               before, after, &matched)
                              : 0;
        }
    }
    const char *summary = arena_format(arena,
                                       "From run %s to run %s, %zu of the %s that both measured in quiet "
                                       "changed by more than both intervals and 2%%",
                                       comparison->labels[earlier], comparison->labels[later], changed,
                                       wording_count(arena, matched, "point"));
    warnings_add(review->warnings, "%s", summary);
    if (changed)
        pages_add_grid(&comparison->pages, &grid, summary)->detail =
            changed > MOST_CHANGES ? arena_format(arena, "These are the first %d.", MOST_CHANGES) : NULL;
    else
        pages_add(&comparison->pages, comparison->count > RUNS_PER_TABLE ? BLOCK_NOTE : BLOCK_PARAGRAPH,
                  arena_format(arena, "%s.", summary));
    return changed > 0;
}

// Each run is set against the one before it on the same kind of CPU.
static bool add_all_changes(Comparison *comparison) {
    bool differ = false, headed = false;
    for (size_t later = 1; later < comparison->count; later++) {
        for (size_t earlier = later; earlier--;) {
            if (!share_a_cpu(comparison, earlier, later))
                continue;
            if (!headed)
                pages_add(&comparison->pages, BLOCK_CHAPTER, "Changes on one kind of CPU");
            headed = true;
            differ |= add_changes(comparison, earlier, later);
            break;
        }
    }
    return differ;
}

static bool have_same_axes(const Measurement *a, const Measurement *b) {
    for (size_t i = 0; i < a->axis_count && a->axis_count == b->axis_count; i++)
        if (!text_equal(a->axes[i].name, b->axes[i].name))
            return false;
    return a->axis_count == b->axis_count && text_equal(a->name, b->name);
}

// How many earlier cells of its book are the same kind of figure of the same measurement.
static size_t rank_of(const Book *book, const Cell *cell) {
    size_t rank = 0;
    for (const Cell *earlier = book->notebook.cells; earlier < cell; earlier++)
        rank += earlier->kind == cell->kind && earlier->measurement == cell->measurement;
    return rank;
}

static const Cell *cell_like(const Book *book, const Book *home, const Cell *model) {
    for (const Cell *cell = book ? book->notebook.cells : NULL;
         book && cell < book->notebook.cells + book->notebook.cell_count; cell++)
        if (cell->kind == model->kind &&
            have_same_axes(book->results[cell->measurement], home->results[model->measurement]) &&
            rank_of(book, cell) == rank_of(home, model) && cell->metric_computed == model->metric_computed &&
            (cell->unit == model->unit || text_equal(cell->unit, model->unit)))
            return cell;
    return NULL;
}

static bool is_first_of_its_cpu(const Comparison *comparison, size_t run) {
    for (size_t earlier = 0; earlier < run; earlier++)
        if (share_a_cpu(comparison, earlier, run))
            return false;
    return true;
}

// Ports are one CPU's own, so each run gets its own figure of them; among many runs, each kind of CPU.
static void add_figure(Comparison *comparison, const Book *home, const Cell *model) {
    bool apart = model->kind == CELL_PORTS || model->kind == CELL_FRONTEND;
    size_t most = apart ? 1 : MOST_RUNS_PER_FIGURE;
    Sighting *sightings = NEW(comparison->pages.arena, Sighting, comparison->count);
    size_t count = 0;
    for (size_t run = 0; run < comparison->count; run++) {
        Book *book = book_named(&comparison->reviews[run], home->name);
        const Cell *cell = cell_like(book, home, model);
        if (cell && (!apart || comparison->count <= RUNS_PER_TABLE || is_first_of_its_cpu(comparison, run)))
            sightings[count++] = (Sighting){&comparison->reviews[run], book, cell, comparison->labels[run]};
    }
    for (size_t first = 0; first < count; first += most)
        show_cell(&comparison->pages, sightings + first, count - first < most ? count - first : most);
}

static void add_book(Comparison *comparison, const Book *home) {
    Arena *arena = comparison->pages.arena;
    pages_add(&comparison->pages, BLOCK_CHAPTER, home->title);
    for (const Cell *cell = home->notebook.cells; cell < home->notebook.cells + home->notebook.cell_count;
         cell++)
        if (cell->kind >= CELL_TABLE && cell->kind != CELL_LISTING)
            add_figure(comparison, home, cell);
    for (size_t run = 0; run < comparison->count; run++) {
        const Book *book = book_named(&comparison->reviews[run], home->name);
        if (!book)
            note_unmatched(comparison, run, arena_format(arena, "has no notebook %s", home->name));
        else if (!text_equal(book->script.bytes, home->script.bytes))
            note_unmatched(comparison, run, arena_format(arena, "has another version of %s.lua", home->name));
        for (size_t i = 0; book && i < home->notebook.measurement_count; i++)
            if (!measurement_named(book, home->results[i]->name))
                note_unmatched(
                    comparison, run,
                    arena_format(arena, "has no measurement %s/%s", home->name, home->results[i]->name));
        for (size_t i = 0; book && i < book->notebook.measurement_count; i++)
            if (!measurement_named(home, book->results[i]->name))
                note_unmatched(comparison, run,
                               arena_format(arena, "has an added measurement %s/%s", home->name,
                                            book->results[i]->name));
    }
}

// A row for each value that a fact takes, with the runs that have it.
static void add_environments(Comparison *comparison) {
    static const char compared[] = "cpu uarch cpu_id microcode hypervisor smt governor store_bypass "
                                   "huge_pages os mitigations pmu version quick";
    Arena *arena = comparison->pages.arena;
    Grid grid = grid_start(arena, "|value|runs");
    const Facts *first = facts_of(comparison, 0);
    for (const Fact *fact = first->list; fact < first->list + first->count; fact++) {
        bool *listed = NEW(arena, bool, comparison->count);
        for (size_t run = 0;
             run < comparison->count && (text_among(fact->key, compared) || text_starts(fact->key, "tool:"));
             run++) {
            const char *value = facts_get(facts_of(comparison, run), fact->key);
            Buffer runs = {0};
            size_t sharing = 0;
            for (size_t other = run; other < comparison->count; other++) {
                if (!listed[other] &&
                    (listed[other] = text_equal(facts_get(facts_of(comparison, other), fact->key), value)))
                    buffer_format(&runs, "%s%zu", sharing++ ? ", " : "", other + 1);
            }
            if (sharing && sharing < comparison->count) {
                grid_cell(&grid, run ? NULL : fact->key);
                grid_cell(&grid, value);
                grid_cell(&grid, arena_text(arena, runs.bytes));
            }
            buffer_free(&runs);
        }
    }
    pages_add(&comparison->pages, BLOCK_CHAPTER, "What differs in the environments");
    if (grid.cell_count)
        pages_add_grid(&comparison->pages, &grid, NULL);
    else
        pages_add(&comparison->pages, BLOCK_PARAGRAPH, "Nothing that the runs record.");
}

Document compose_comparison(Review *reviews, size_t count, bool *differ) {
    Arena *arena = &reviews->arena;
    Comparison comparison = {
        {.arena = arena}, reviews, NEW(arena, const char *, count), count, grid_start(arena, "run|")};
    const char *title = arena_format(arena, "%zu runs compared", count);
    for (size_t i = 0; i < count; i++)
        comparison.labels[i] =
            arena_format(arena, "%zu %s", i + 1, facts_get(facts_of(&comparison, i), "uarch"));
    pages_add(&comparison.pages, BLOCK_TITLE, title);
    add_runs(&comparison);
    add_claims(&comparison);
    *differ = add_all_changes(&comparison);
    for (const Review *review = reviews; review < reviews + count; review++) {
        for (const Book *book = review->books; book < review->books + review->book_count; book++) {
            const Review *earliest = reviews;
            while (!book_named(earliest, book->name))
                earliest++;
            if (earliest == review)
                add_book(&comparison, book);
        }
    }
    if (comparison.unmatched.cell_count) {
        pages_add(&comparison.pages, BLOCK_CHAPTER, "What could not be matched");
        pages_add_grid(&comparison.pages, &comparison.unmatched, NULL);
    }
    add_environments(&comparison);
    return (Document){
        .title = title,
        .footer = "cyclebook",
        .paper = text_equal(facts_get(facts_of(&comparison, 0), "paper"), "letter") ? PAPER_LETTER : PAPER_A4,
        .blocks = comparison.pages.blocks,
        .block_count = comparison.pages.count};
}
