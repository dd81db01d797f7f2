// The report of one run: a first page, then its notebooks, limitations, references, method and machine.
#include "compose/compose.h"

#include "base/text.h"
#include "compose/cells.h"
#include "compose/dates.h"
#include "compose/first_page.h"
#include "compose/glossary.h"
#include "compose/method.h"
#include "compose/sources.h"
#include "compose/verdicts.h"
#include "document/wording.h"

enum { MIN_HEADINGS_FOR_CONTENTS = 4, MAX_OMISSIONS_LISTED = 16 };

static size_t count_headings(const RunResults *results) {
    size_t count = results->notebook_count;
    for (size_t i = 0; i < results->notebook_count; i++) {
        const Notebook *notebook = &results->notebooks[i].evaluated;
        for (size_t j = 0; j < notebook->cell_count; j++)
            count += notebook->cells[j].kind == CELL_SECTION;
    }
    return count;
}

static void add_notebooks(DocumentBuilder *builder, RunResults *results) {
    for (size_t i = 0; i < results->notebook_count; i++) {
        const char *heading = results->notebooks[i].title;
        if (results->notebook_count == 1)
            heading = "The experiment";
        else if (i == 0 && first_page_has_introduction(results))
            heading = "Introduction";
        cells_add_chapter(builder, results, &results->notebooks[i], heading);
    }
}

static void add_limitations(DocumentBuilder *builder, const RunResults *results) {
    const Limitations *limitations = builder->limitations;
    if (!limitations->count)
        return;
    TableBuilder table = table_start(builder->arena, "limitation|*what could not be measured, and why");
    for (size_t i = 0; i < limitations->count; i++) {
        const Limitation *limitation = limitations->list[i];
        Buffer omitted = {0};
        for (size_t j = 0; j < limitation->omission_count && j < MAX_OMISSIONS_LISTED; j++)
            buffer_format(&omitted, "%s%s", j ? ", " : "Left out: ", limitation->omissions[j]);
        if (limitation->omission_count > MAX_OMISSIONS_LISTED)
            buffer_format(&omitted, " and %zu more", limitation->omission_count - MAX_OMISSIONS_LISTED);
        table_add_cell(&table, arena_format(builder->arena, "%zu", limitation->number));
        table_add_cell(&table, limitation->reason)->below =
            omitted.length ? buffer_finish(&omitted, builder->arena) : NULL;
    }
    builder_add(builder, BLOCK_CHAPTER, LIMITATIONS_CHAPTER);
    builder_add_table(builder, &table, NULL);
    verdicts_add_waiting(builder, results);
}

static void add_references(DocumentBuilder *builder, const References *references) {
    if (!references->count)
        return;
    TableBuilder table = table_start(builder->arena, "|");
    for (size_t i = 0; i < references->count; i++) {
        table_add_cell(&table, arena_format(builder->arena, "[%zu]", i + 1));
        table_add_cell(&table, references->list[i]);
    }
    builder_add(builder, BLOCK_CHAPTER, "References");
    builder_add_table(builder, &table, NULL);
}

const char *compose_title(RunResults *results) {
    if (results->notebook_count == 1 || first_page_has_introduction(results))
        return results->notebooks->title;
    return arena_format(&results->arena, "%s, and %s", results->notebooks->title,
                        wording_count(&results->arena, results->notebook_count - 1, "more experiment"));
}

Paper compose_paper(const char *name) {
    return text_equal(name, "letter") ? PAPER_LETTER : PAPER_A4;
}

Document compose_report(RunResults *results, bool brief) {
    DocumentBuilder builder = {.arena = &results->arena,
                               .limitations = &(Limitations){.arena = &results->arena}};
    const Properties *info = &results->run.folder.info;
    const char *title = compose_title(results);
    bool abridged = first_page_add(&builder, results, title);
    if (abridged)
        verdicts_add_counts(&builder, results);
    if (!brief && count_headings(results) >= MIN_HEADINGS_FOR_CONTENTS)
        builder_add(&builder, BLOCK_CONTENTS, NULL);
    add_notebooks(&builder, results);
    add_limitations(&builder, results);
    add_references(&builder, &results->references);
    sources_add_chapter(&builder, results, brief);
    dates_add_chapter(&builder, results);
    if (!brief) {
        method_add_chapter(&builder, results);
        glossary_add_chapter(&builder);
    }
    method_add_machine(&builder, results);
    return (Document){.title = title,
                      .footer =
                          arena_format(builder.arena, "cyclebook %s, %s, %s", properties_get(info, "version"),
                                       properties_get(info, "uarch"), dates_span(results)),
                      .paper = compose_paper(properties_get(info, "paper")),
                      .blocks = builder.blocks,
                      .block_count = builder.count};
}
