// The report's first page.
#include "compose/first_page.h"

#include "base/text.h"
#include "compose/cells.h"
#include "compose/dates.h"
#include "compose/headlines.h"
#include "compose/method.h"
#include "compose/verdicts.h"
#include "document/wording.h"

enum { MAX_CLAIMS_LISTED = 16 };

bool first_page_has_introduction(const RunResults *results) {
    if (results->notebook_count < 2 || results->notebooks->evaluated.measurement_count)
        return false;
    const Notebook *first = &results->notebooks->evaluated;
    for (size_t i = 0; i < first->cell_count; i++)
        if (first->cells[i].kind == CELL_ABSTRACT)
            return true;
    return false;
}

// The authors of all notebooks, each once; NULL if there are none.
static const char *list_authors(DocumentBuilder *builder, const RunResults *results) {
    Buffer names = {0};
    for (size_t i = 0; i < results->notebook_count; i++) {
        const Notebook *notebook = &results->notebooks[i].evaluated;
        for (const Cell *cell = notebook->cells; cell < notebook->cells + notebook->cell_count; cell++) {
            if (cell->kind == CELL_AUTHOR && builder_is_new(builder, cell->text)) {
                buffer_separate(&names, ", ");
                buffer_text(&names, cell->text);
            }
        }
    }
    return names.length ? buffer_finish(&names, builder->arena) : NULL;
}

// Each notebook's abstract is a paragraph of the report's. Returns whether there is any.
static bool add_abstract(DocumentBuilder *builder, RunResults *results) {
    Buffer paragraphs = {0}, notes = {0};
    for (NotebookResults *notebook = results->notebooks;
         notebook < results->notebooks + results->notebook_count; notebook++) {
        for (size_t i = 0; i < notebook->evaluated.cell_count; i++) {
            const Cell *cell = &notebook->evaluated.cells[i];
            if (cell->kind != CELL_ABSTRACT)
                continue;
            const char *note, *text = cells_prose(builder, results, notebook, cell, &note);
            if (text)
                buffer_format(&paragraphs, "%s%s", paragraphs.length ? "\n\n" : "", text);
            if (note)
                buffer_format(&notes, "%s%s", notes.length ? " " : "", note);
        }
    }
    bool any = paragraphs.length;
    if (any)
        builder_add(builder, BLOCK_ABSTRACT, buffer_finish(&paragraphs, builder->arena));
    if (notes.length)
        builder_add(builder, BLOCK_NOTE, buffer_finish(&notes, builder->arena));
    return any;
}

static void add_cautions(DocumentBuilder *builder, const RunResults *results) {
    const char *untimed = results_why_untimed(results), *doubts[MAX_DOUBTS];
    if (untimed)
        builder_add_alert(builder, "Nothing was measured", untimed);
    for (size_t i = 0; i < results->folder_note_count; i++)
        builder_add_alert(builder, "Caution", results->folder_notes[i]);
    for (size_t i = 0, count = results_doubts(results, doubts); i < count; i++)
        if (doubts[i] != untimed)
            builder_add_alert(builder, "Caution", doubts[i]);
}

static void add_trust(DocumentBuilder *builder, RunResults *results) {
    Buffer text = {0};
    size_t waiting = 0, others = 0;
    for (size_t i = 0; i < results->claim_count; i++)
        if (results->claims[i].verdict == VERDICT_UNTESTABLE)
            ++*(verdicts_is_waiting(&results->claims[i]) ? &waiting : &others);
    buffer_text(&text, method_describe_trust(results));
    dates_add_sentence(&text, results);
    if (waiting)
        sentence_add(&text,
                     "The chapter “" LIMITATIONS_CHAPTER
                     "” says what could not be measured, which leaves %s untestable%s",
                     wording_count(builder->arena, waiting, "claim"),
                     others ? arena_format(builder->arena, ", besides %zu for reasons of their own", others)
                            : "");
    builder_add(builder, BLOCK_PARAGRAPH, buffer_finish(&text, builder->arena));
}

bool first_page_add(DocumentBuilder *builder, RunResults *results, const char *title) {
    Arena *arena = builder->arena;
    const Properties *info = &results->run.folder.info;
    Block *heading = builder_add(builder, BLOCK_TITLE, title);
    heading->label = list_authors(builder, results);
    heading->note = arena_format(arena, "%s, %s", wording_machine(arena, info), dates_span(results));
    add_cautions(builder, results);
    bool has_abstract = add_abstract(builder, results);
    bool abridged = results->claim_count > MAX_CLAIMS_LISTED && headlines_exist(results);
    add_trust(builder, results);
    if (abridged || has_abstract)
        headlines_add(builder, results, abridged);
    if (!abridged && results->claim_count) {
        ClaimList all = {0};
        for (size_t i = 0; i < results->claim_count; i++)
            *PUSH(arena, all.list, all.count) = &results->claims[i];
        verdicts_add_summary(builder, results, all,
                             arena_format(arena, "Verdicts. %s", wording_verdicts(arena, results)));
    }
    return abridged;
}
