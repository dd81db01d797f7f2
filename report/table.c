// Lays out a table. A table that is too wide gets smaller type. If that is not enough, its columns are
// divided among several parts, one under another, and each part repeats the first column.
#include "table.h"

#include <math.h>

#include "prose.h"

enum { MAX_HEADING_LINES = 6 };
enum { UNBROKEN_ROW_LINES = 8 }; // a row of up to this many lines is kept on one page

static const double SIZES[] = {8.5, 7.8, 7.2};
static const double GAP = 9, MAX_GAP = 26, ROW_PADDING = 1.7, RULE_PADDING = 2;
static const double MAX_UNBROKEN_EMS = 14, MIN_PROSE_EMS = 6.5, WIDE_SHARE = 2.5, BELOW_SCALE = 0.88;
static const Pen OUTER_RULE = {COLOUR_INK, 0.8, DASH_SOLID}, INNER_RULE = {COLOUR_INK, 0.4, DASH_SOLID};

typedef struct {
    size_t index;                    // in the table's columns
    double min_width, natural_width; // the widths at which words stay whole, and at which nothing wraps
    double x, width;
} ColumnLayout;

// The columns that are drawn side by side: all of the table's, if they fit.
typedef struct {
    Flow *flow;
    const Table *table;
    double size, leading, width;
    ColumnLayout *columns;
    size_t count;
    WrappedText *row; // the cells of the row that is being drawn
    TextRun *shaped;  // and those cells before they were wrapped
} TablePart;

static TextRun shape_heading(const TablePart *part, size_t column) {
    return typeset_shape(&part->flow->blank, part->table->columns[column].heading,
                         (TextStyle){FACE_SANS_BOLD, part->size, COLOUR_INK, MARKUP_PLAIN});
}

static const TableCell *cell_at(const TablePart *part, size_t row, size_t column) {
    return &part->table->cells[row * part->table->column_count + column];
}

static TextRun shape_cell(const TablePart *part, const TableCell *cell) {
    bool bold = cell->tone != TONE_PLAIN && cell->tone != TONE_MUTED;
    Colour colour = cell->link && cell->tone == TONE_PLAIN ? COLOUR_ACCENT : prose_tone_colour(cell->tone);
    const Canvas *blank = &part->flow->blank;
    TextStyle style = {bold ? FACE_SANS_BOLD : FACE_SANS, part->size, colour, MARKUP_PLAIN};
    TextRun run = typeset_shape(blank, cell->text, style);
    if (!cell->below || !*cell->below)
        return run;
    run = typeset_join(blank, run, typeset_shape(blank, "\n", (TextStyle){.markup = MARKUP_LITERAL}));
    return typeset_join(
        blank, run,
        typeset_shape(blank, cell->below,
                      (TextStyle){FACE_SANS, BELOW_SCALE * part->size, colour, MARKUP_PLAIN}));
}

static ColumnLayout measure_column(const TablePart *part, size_t column) {
    TextRun heading = shape_heading(part, column);
    double min_width = fmax(part->size, typeset_widest(heading, ' ')), natural_width = heading.width;
    for (size_t row = 0; row < part->table->row_count; row++) {
        TextRun run = shape_cell(part, cell_at(part, row, column));
        double width = typeset_widest(run, '\n');
        min_width = fmax(min_width, part->table->columns[column].numeric ? width : typeset_widest(run, ' '));
        min_width = fmax(min_width, fmin(width, MIN_PROSE_EMS * part->size));
        natural_width = fmax(natural_width, width);
        render_arena_release(part->flow->arena, run.glyphs);
    }
    min_width = fmin(min_width, MAX_UNBROKEN_EMS * part->size);
    return (ColumnLayout){
        .index = column, .min_width = min_width, .natural_width = fmax(natural_width, min_width)};
}

// A numeric column gets a little more than others, so that numbers are the last to wrap.
static double width_factor(const Column *column) {
    if (column->wide)
        return WIDE_SHARE;
    return column->numeric ? 1.2 : 1;
}

// Gives every column the common width times its factor, as far as its own limits allow. Returns the total
// width, with the gaps.
static double set_column_widths(const TablePart *part, double common_width) {
    double total = -GAP;
    for (size_t i = 0; i < part->count; i++) {
        ColumnLayout *layout = &part->columns[i];
        double share = common_width * width_factor(&part->table->columns[layout->index]);
        layout->width = fmax(layout->min_width, fmin(layout->natural_width, share));
        total += layout->width + GAP;
    }
    return total;
}

// Bisects for the largest common width at which the columns fit, and puts what is left over into the gaps.
static void place_columns(TablePart *part) {
    double available = part->flow->width, low = 0, high = available;
    for (int step = 0; step < 24; step++) {
        double common_width = (low + high) / 2;
        if (set_column_widths(part, common_width) <= available)
            low = common_width;
        else
            high = common_width;
    }
    double used = set_column_widths(part, low), gaps = (double)part->count - 1, x = 0;
    double extra = gaps > 0 ? (available - used) / gaps : 0;
    // A wide table is stretched to the width of the text, but a narrow one keeps its columns close.
    if (used < 0.6 * available)
        extra = fmin(extra, MAX_GAP - GAP);
    for (size_t i = 0; i < part->count; i++) {
        part->columns[i].x = x;
        x += part->columns[i].width + GAP + extra;
    }
    part->width = used + extra * gaps;
}

static void draw_cell_line(const TablePart *part, Strip *strip, size_t i, size_t line, double top) {
    if (line >= part->row[i].count)
        return;
    const ColumnLayout *layout = &part->columns[i];
    bool right = part->table->columns[layout->index].numeric;
    typeset_draw(&strip->canvas, part->row[i].lines[line], layout->x + (right ? layout->width : 0),
                 top + part->leading / 2, right ? ALIGN_RIGHT : ALIGN_LEFT);
}

static Strip *make_header(const TablePart *part) {
    size_t lines = 0;
    for (size_t i = 0; i < part->count; i++) {
        part->row[i] = typeset_wrap(&part->flow->blank, shape_heading(part, part->columns[i].index),
                                    part->columns[i].width, MAX_HEADING_LINES);
        lines = part->row[i].count > lines ? part->row[i].count : lines;
    }
    double rule = lines ? (double)lines * part->leading + 2 * (ROW_PADDING + RULE_PADDING) - 1 : 0;
    Strip *header = flow_new_strip(part->flow, rule + RULE_PADDING);
    canvas_line(&header->canvas, OUTER_RULE, 0, 0, part->width, 0);
    if (lines)
        canvas_line(&header->canvas, INNER_RULE, 0, rule, part->width, rule);
    for (size_t i = 0; i < part->count; i++)
        for (size_t line = 0; line < part->row[i].count; line++)
            draw_cell_line(part, header, i, line,
                           ROW_PADDING + RULE_PADDING - 0.5 +
                               (double)(lines - part->row[i].count + line) * part->leading);
    return header;
}

// Fills `part->row`, and returns the number of lines of the tallest cell.
static size_t wrap_row(const TablePart *part, size_t row) {
    size_t lines = 1;
    for (size_t i = 0; i < part->count; i++) {
        part->shaped[i] = shape_cell(part, cell_at(part, row, part->columns[i].index));
        part->row[i] = typeset_wrap(&part->flow->blank, part->shaped[i], part->columns[i].width, SIZE_MAX);
        lines = part->row[i].count > lines ? part->row[i].count : lines;
    }
    return lines;
}

// Adds a strip for each line, so that a row taller than a page can break. Returns the number of lines.
static size_t add_row(const TablePart *part, size_t row, const Strip *header) {
    size_t lines = wrap_row(part, row);
    for (size_t line = 0; line < lines; line++) {
        double top = line ? 0 : ROW_PADDING, bottom = line + 1 < lines ? 0 : ROW_PADDING;
        Strip *strip =
            flow_add(part->flow, top + part->leading + bottom, lines <= UNBROKEN_ROW_LINES || line < 2);
        strip->repeated_header = header;
        for (size_t i = 0; i < part->count; i++) {
            const ColumnLayout *layout = &part->columns[i];
            int anchor = cell_at(part, row, layout->index)->link;
            draw_cell_line(part, strip, i, line, top);
            if (anchor && line < part->row[i].count)
                flow_add_link(
                    strip, (Link){.box = {layout->x, top, layout->width, part->leading}, .anchor = anchor});
        }
    }
    for (size_t i = 0; i < part->count; i++) {
        render_arena_release(part->flow->arena, part->shaped[i].glyphs);
        render_arena_release(part->flow->arena, part->row[i].lines);
    }
    return lines;
}

static void add_part(TablePart *part) {
    Flow *flow = part->flow;
    size_t rows = part->table->row_count;
    place_columns(part);
    const Strip *header = make_header(part);
    const Bytes *drawn = &header->canvas.operators;
    bytes_append(&flow_add(flow, header->height, true)->canvas.operators, drawn->data, drawn->length);
    // A page break leaves no row of a single line alone on either page.
    for (size_t row = 0; row < rows; row++) {
        Strip *previous = flow->last;
        bool single = add_row(part, row, header) == 1, last = row + 1 == rows;
        previous->keep_with_next |= single && last;
        flow_keep_with_next(flow, last || (single && row == 0));
    }
    Strip *foot = flow_add(flow, RULE_PADDING + 1, false);
    canvas_line(&foot->canvas, OUTER_RULE, 0, RULE_PADDING, part->width, RULE_PADDING);
}

static void add_parts(const TablePart *whole) {
    TablePart part = *whole;
    part.columns = ALLOCATE(whole->flow->arena, ColumnLayout, whole->count);
    part.columns[0] = whole->columns[0];
    size_t next = 1;
    do {
        double used = part.columns[0].min_width;
        for (part.count = 1; next < whole->count; next++) {
            used += GAP + whole->columns[next].min_width;
            if (used > whole->flow->width && part.count > 1)
                break;
            part.columns[part.count++] = whole->columns[next];
        }
        add_part(&part);
        flow_add_space(whole->flow, next < whole->count ? 8 : 0);
    } while (next < whole->count);
}

void table_render(Flow *flow, const Table *table) {
    if (!table->column_count)
        return;
    TablePart whole = {.flow = flow, .table = table, .count = table->column_count};
    whole.columns = ALLOCATE(flow->arena, ColumnLayout, whole.count);
    whole.row = ALLOCATE(flow->arena, WrappedText, whole.count);
    whole.shaped = ALLOCATE(flow->arena, TextRun, whole.count);
    for (size_t i = 0; i < LENGTH_OF(SIZES); i++) {
        whole.size = SIZES[i];
        whole.leading = 1.2 * whole.size;
        for (size_t column = 0; column < whole.count; column++)
            whole.columns[column] = measure_column(&whole, column);
        if (set_column_widths(&whole, 0) <= flow->width)
            break;
    }
    add_parts(&whole);
}
