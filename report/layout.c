// Lays a document out as pages.
#include "layout.h"

#include <math.h>
#include <stdlib.h>

#include "columns.h"
#include "exhibit.h"
#include "numbering.h"
#include "pagination.h"
#include "prose.h"
#include "source.h"

// The text is as wide on either paper, so that a figure is the same wherever it is drawn.
static const double TEXT_WIDTH = 468, TOP_MARGIN = 58, BOTTOM_MARGIN = 66, FOOTER_DROP = 28;
static const double CROP_MARGIN = 3, COLUMN_PAGE_WIDTH = 240, MAX_PAGE_HEIGHT = 14400;

typedef struct {
    Flow flow;
    Heading *headings;
    size_t heading_count, headings_drawn;
    ContentsEntry *contents;
} DocumentLayout;

static Flow new_flow(RenderArena *arena, Fonts *fonts, double height) {
    return (Flow){.arena = arena,
                  .blank = {.operators = {.arena = arena}, .fonts = fonts},
                  .width = TEXT_WIDTH,
                  .height = height};
}

// A note is about what it follows, and goes with it, even if that is a float.
static void add_note(Flow *flow, const char *text) {
    const Strip *before = flow->last;
    if (text && *text && !flow->starts_page)
        flow_keep_with_next(flow, true);
    flow_add_space(flow, NOTE_BLOCK_SPACE);
    prose_small_print(flow, text);
    flow_extend_float(flow, before);
    flow_add_space(flow, NOTE_BLOCK_SPACE);
}

static void add_block(DocumentLayout *layout, const Block *block, const char *number) {
    Flow *flow = &layout->flow;
    switch (block->kind) {
    case BLOCK_TITLE:
        prose_title(flow, block);
        break;
    case BLOCK_ABSTRACT:
        prose_abstract(flow, block->text);
        break;
    case BLOCK_CHAPTER:
    case BLOCK_SECTION:
        layout->headings[layout->headings_drawn].strip =
            prose_heading(flow, number, block->text, block->kind == BLOCK_SECTION);
        layout->headings_drawn++;
        break;
    case BLOCK_CONTENTS:
        contents_add(flow, layout->headings, layout->heading_count, &layout->contents);
        break;
    case BLOCK_PAGE_BREAK:
        flow->starts_page = true;
        break;
    case BLOCK_PARAGRAPH:
        prose_paragraphs(flow, block->text);
        break;
    case BLOCK_NOTE:
        add_note(flow, block->text);
        break;
    case BLOCK_CALLOUT:
        prose_callout(flow, block);
        break;
    case BLOCK_SOURCE:
        flow_add_space(flow, FIXED_SPACE);
        source_render(flow, block);
        flow_add_space(flow, FIXED_SPACE);
        break;
    default:
        exhibit_add(flow, block, number);
    }
}

// Sets two blocks side by side if they ask for that. Returns whether it did.
static bool add_pair(Flow *flow, const Block blocks[2], const char *const numbers[2]) {
    if (!blocks[0].column_width || !blocks[1].column_width)
        return false;
    if (block_is_figure(&blocks[0]) && block_is_figure(&blocks[1]))
        return exhibit_add_pair(flow, blocks, numbers);
    if (blocks[0].kind != BLOCK_SOURCE || blocks[1].kind != BLOCK_SOURCE)
        return false;
    Flow left = columns_new(flow), right = columns_new(flow);
    source_render(&left, &blocks[0]);
    source_render(&right, &blocks[1]);
    flow_add_space(flow, FIXED_SPACE);
    flow_add_anchor(flow, blocks[1].anchor);
    columns_add_pair(flow, &left, &right);
    flow_add_space(flow, FIXED_SPACE);
    return true;
}

// The headings are collected first, because the table of contents may come before them.
static void add_blocks(DocumentLayout *layout, const Document *document) {
    RenderArena *arena = layout->flow.arena;
    const char **numbers = ALLOCATE(arena, const char *, document->block_count);
    layout->headings = ALLOCATE(arena, Heading, document->block_count);
    Numbering numbering = {0};
    for (size_t i = 0; i < document->block_count; i++) {
        const Block *block = &document->blocks[i];
        numbers[i] = numbering_next(&numbering, arena, block);
        if (block->kind == BLOCK_CHAPTER || block->kind == BLOCK_SECTION)
            layout->headings[layout->heading_count++] = (Heading){
                .number = numbers[i], .text = block->text, .is_section = block->kind == BLOCK_SECTION};
    }
    for (size_t i = 0; i < document->block_count; i++) {
        const Block *block = &document->blocks[i];
        if (block->anchor)
            layout->flow.anchor = block->anchor;
        if (i + 1 < document->block_count && add_pair(&layout->flow, block, &numbers[i]))
            i++;
        else
            add_block(layout, block, numbers[i]);
    }
}

typedef struct {
    int anchor;
    size_t order;
    const Strip *strip;
} LinkTarget;

static int by_anchor(const void *left, const void *right) {
    const LinkTarget *first = left, *second = right;
    return (first->anchor > second->anchor) - (first->anchor < second->anchor);
}

static int by_anchor_and_order(const void *left, const void *right) {
    const LinkTarget *first = left, *second = right;
    return first->anchor != second->anchor ? by_anchor(left, right)
                                           : (first->order > second->order) - (first->order < second->order);
}

// If several strips have one anchor, links lead to the first.
static void resolve_links(const Flow *flow) {
    size_t count = 0;
    for (const Strip *strip = flow->first; strip; strip = strip->next)
        count += strip->anchor != 0;
    LinkTarget *targets = ALLOCATE(flow->arena, LinkTarget, count), *next = targets;
    for (const Strip *strip = flow->first; strip; strip = strip->next)
        if (strip->anchor) {
            *next = (LinkTarget){strip->anchor, (size_t)(next - targets), strip};
            next++;
        }
    qsort(targets, count, sizeof *targets, by_anchor_and_order);
    for (size_t i = 1; i < count; i++)
        if (targets[i].anchor == targets[i - 1].anchor)
            targets[i].strip = targets[i - 1].strip;
    for (const Strip *strip = flow->first; strip; strip = strip->next)
        for (Link *link = strip->links; link; link = link->next) {
            const LinkTarget *found =
                bsearch(&(LinkTarget){.anchor = link->anchor}, targets, count, sizeof *targets, by_anchor);
            if (found)
                link->target = found->strip;
        }
}

static void place_strips(PageLayout *pages, const Flow *flow) {
    pages->strips = flow->first;
    pages->canvases = ALLOCATE(flow->arena, Canvas, pages->count);
    for (size_t i = 0; i < pages->count; i++)
        pages->canvases[i] = flow->blank;
    // PDF's origin is the page's lower left corner, and a canvas's y grows downward, so every y on the page
    // is negative.
    double top = pages->top - pages->height;
    for (Strip *strip = flow->first; strip; strip = strip->next) {
        Canvas *page = &pages->canvases[strip->page];
        double y = top + strip->top;
        for (const Strip *header = strip->shows_headers ? strip->repeated_header : NULL; header;
             header = header->repeated_header) {
            y -= header->height;
            canvas_place(page, &header->canvas, pages->left, y);
        }
        canvas_place(page, &strip->canvas, pages->left, top + strip->top);
        bytes_release(&strip->canvas.operators);
    }
}

static void add_footers(const PageLayout *pages, const Flow *flow, const char *footer) {
    TextStyle style = {FACE_SANS, 7.5, COLOUR_MUTED, MARKUP_PLAIN};
    TextRun text =
        typeset_shorten(&flow->blank, typeset_shape(&flow->blank, footer, style), flow->width - 70);
    double y = FOOTER_DROP - BOTTOM_MARGIN, right = pages->left + flow->width;
    for (size_t i = 0; i < pages->count; i++) {
        Canvas *page = &pages->canvases[i];
        const char *number = render_arena_format(flow->arena, "%zu of %zu", i + 1, pages->count);
        canvas_line(page, (Pen){COLOUR_RULE, 0.3, DASH_SOLID}, pages->left, y - 8, right, y - 8);
        typeset_draw(page, text, pages->left, y, ALIGN_LEFT);
        typeset_draw(page, typeset_shape(page, number, style), right, y, ALIGN_RIGHT);
    }
}

PageLayout layout_document(RenderArena *arena, Fonts *fonts, const Document *document) {
    bool letter = document->paper == PAPER_LETTER;
    PageLayout pages = {.width = letter ? 612 : 595.276, .height = letter ? 792 : 841.89, .top = TOP_MARGIN};
    pages.left = (pages.width - TEXT_WIDTH) / 2;
    DocumentLayout layout = {.flow = new_flow(arena, fonts, pages.height - TOP_MARGIN - BOTTOM_MARGIN)};
    add_blocks(&layout, document);
    pages.count = pagination_run(&layout.flow);
    pages.headings = layout.headings;
    pages.heading_count = layout.heading_count;
    contents_finish(&layout.flow, layout.contents);
    resolve_links(&layout.flow);
    place_strips(&pages, &layout.flow);
    add_footers(&pages, &layout.flow, document->footer);
    return pages;
}

PageLayout layout_cropped_figure(RenderArena *arena, Fonts *fonts, const Block *figure) {
    Flow flow = new_flow(arena, fonts, MAX_PAGE_HEIGHT - 2 * CROP_MARGIN);
    flow.narrow = figure->column_width;
    if (flow.narrow)
        flow.width = COLUMN_PAGE_WIDTH - 2 * CROP_MARGIN;
    exhibit_render(&flow, figure);
    PageLayout pages = {.width = flow.width + 2 * CROP_MARGIN, .left = CROP_MARGIN, .top = CROP_MARGIN};
    pages.count = pagination_run(&flow);
    for (const Strip *strip = flow.first; strip; strip = strip->next)
        pages.height = fmax(pages.height, strip->top + strip->height + 2 * CROP_MARGIN);
    place_strips(&pages, &flow);
    return pages;
}
