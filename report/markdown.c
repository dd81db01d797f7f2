// Writes a document as GitHub's Markdown. The user's text is escaped, so that it is never read as markup.
#include "markdown.h"

#include <inttypes.h>
#include <string.h>

#include "numbering.h"
#include "unicode.h"

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static void put(Bytes *out, const char *text) {
    bytes_append_text(out, text);
}

// Copies one character, and moves past it. White space becomes a space, and what is not printable U+FFFD.
static void copy_character(Bytes *out, const char **text) {
    const char *start = *text;
    uint32_t code = unicode_next(text);
    if (unicode_is_printable(code))
        bytes_append(out, start, (size_t)(*text - start));
    else
        put(out, unicode_is_space(code) ? " " : "\uFFFD");
}

static void put_verbatim(Bytes *out, const char *text) {
    while (text && *text)
        copy_character(out, &text);
}

// Returns the text as one line, with single spaces and none at its ends.
static const char *flattened(RenderArena *arena, const char *text, size_t length) {
    Bytes line = {.arena = arena};
    bool space = false;
    for (const char *end = text + length; text < end;) {
        if (unicode_is_space((unsigned char)*text)) {
            space = line.length > 0;
            text++;
            continue;
        }
        put(&line, space ? " " : "");
        copy_character(&line, &text);
        space = false;
    }
    return line.data ? line.data : "";
}

// Finds the character that would make the line a list item, a rule or a heading's underline. NULL if none
// would.
static const char *block_marker(const char *line) {
    const char *after = line + strspn(line, "0123456789");
    bool ends_word = *after && (after[1] == ' ' || after[1] == '\0');
    if (after > line)
        return ends_word && (*after == '.' || *after == ')') ? after : NULL;
    bool is_marker = *line == '-' || *line == '=' || (*line == '+' && ends_word);
    return is_marker ? line : NULL;
}

// Copies the code from the backtick at `opening` to the one at `closing`, unless it is empty. A span that
// touches the one before is joined to it, since Markdown would not take two backticks in a row as their ends.
static void put_code_span(Bytes *out, const char *line, const char *opening, const char *closing) {
    if (closing == opening + 1)
        return;
    const char *start = opening;
    if (opening > line && opening[-1] == '`' && out->length && out->data[out->length - 1] == '`') {
        out->length--;
        start++;
    }
    bytes_append(out, start, (size_t)(closing + 1 - start));
}

// Escapes the line. With `keep_code`, text in backticks stays code.
static void put_line(Bytes *out, const char *line, bool keep_code) {
    const char *marker = block_marker(line);
    for (const char *at = line; *at; at++) {
        const char *closing = keep_code && *at == '`' ? strchr(at + 1, '`') : NULL;
        if (closing) {
            put_code_span(out, line, at, closing);
            at = closing;
            continue;
        }
        if (at == marker || strchr("\\`*_<>[]#|~&$", *at))
            put(out, "\\");
        bytes_append(out, at, 1);
        // GitHub makes links of @name and #12 even if they are escaped. A zero-width space prevents that.
        if (*at == '@' || (*at == '#' && at[1] >= '0' && at[1] <= '9'))
            put(out, "&#8203;");
    }
}

// Writes nothing if the text is blank.
static void put_text(Bytes *out, const char *before, const char *text, const char *after) {
    const char *line = text ? flattened(out->arena, text, strlen(text)) : "";
    if (!*line)
        return;
    put(out, before);
    put_line(out, line, false);
    put(out, after);
}

static void put_paragraphs(Bytes *out, const char *text) {
    while (text && *text) {
        const char *next = unicode_skip_paragraph(text);
        put_line(out, flattened(out->arena, text, (size_t)(next - text)), true);
        put(out, "\n\n");
        text = next;
    }
}

static void put_heading(Bytes *out, const char *level, const char *number, const char *text) {
    put(out, level);
    put_text(out, " ", number, "");
    put_text(out, " ", text, "");
    put(out, "\n\n");
}

static void put_callout(Bytes *out, const Block *block) {
    put_text(out, "> **", block->label, "**\n>\n");
    put_text(out, "> ", block->text, "\n>\n");
    put_text(out, "> <sub>", block->note, "</sub>\n");
    put(out, "\n");
}

static void put_table(Bytes *out, const Table *table) {
    if (!table->column_count)
        return;
    for (size_t column = 0; column < table->column_count; column++) {
        put(out, "| ");
        put_text(out, "", table->columns[column].heading, " ");
    }
    put(out, "|\n");
    for (size_t column = 0; column < table->column_count; column++)
        put(out, table->columns[column].numeric ? "| --: " : "| --- ");
    put(out, "|\n");
    for (size_t i = 0; i < table->row_count * table->column_count; i++) {
        const TableCell *cell = &table->cells[i];
        bool bold = cell->tone != TONE_PLAIN && cell->tone != TONE_MUTED;
        put(out, "| ");
        put_text(out, bold ? "**" : "", cell->text, bold ? "** " : " ");
        if (cell->below && *cell->below)
            put_text(out, "<br>", cell->below, " ");
        put(out, (i + 1) % table->column_count ? "" : "|\n");
    }
    put(out, "\n");
}

static void put_code_line(Bytes *out, const CodeLine *line) {
    if (line->heading) {
        put_verbatim(out, line->heading);
    } else {
        put_verbatim(out, render_arena_format(out->arena, "%c %6" PRIx64 "  %-24s %c ", line->hot ? '*' : ' ',
                                              line->address, line->bytes ? line->bytes : "",
                                              line->target ? '>' : ' '));
        put_verbatim(out, line->text);
        if (line->runs)
            put_verbatim(out, render_arena_format(out->arena, "  (%s)", line->runs));
    }
    put(out, "\n");
}

// The fence is longer than any run of backticks inside it. Of the language, only what can be a name is kept.
static void put_fenced(Bytes *out, const char *language, Bytes body) {
    Bytes fence = {.arena = out->arena};
    put(&fence, "```");
    for (size_t i = 0, run = 0; i < body.length; i++) {
        run = body.data[i] == '`' ? run + 1 : 0;
        put(&fence, run >= fence.length ? "`" : "");
    }
    int length = (int)strspn(language, LETTERS_AND_DIGITS "+-_");
    put(out, render_arena_format(out->arena, "%s%.*s\n%s%s\n\n", fence.data, length, language,
                                 body.data ? body.data : "", fence.data));
}

static void put_listing(Bytes *out, const CodeListing *listing) {
    Bytes body = {.arena = out->arena};
    for (size_t i = 0; i < listing->count; i++)
        put_code_line(&body, &listing->lines[i]);
    put_fenced(out, "text", body);
}

static void put_source(Bytes *out, const Block *block) {
    Bytes body = {.arena = out->arena};
    for (const char *text = block->text; text && *text;) {
        if (*text == '\r' && text[1] == '\n')
            text++;
        if (*text == '\n' || *text == '\t')
            bytes_append(&body, text++, 1);
        else
            copy_character(&body, &text);
    }
    if (body.length && body.data[body.length - 1] != '\n')
        put(&body, "\n");
    put_text(out, "**", block->label, "**\n\n");
    put_text(out, "<sub>", block->note, "</sub>\n\n");
    if (body.length)
        put_fenced(out, block->language ? block->language : "text", body);
}

static void put_caption(Bytes *out, const Block *block, const char *number) {
    if (!number)
        return;
    put(out, render_arena_format(out->arena, "**%s**", number));
    put_text(out, " ", block->text, "");
    put(out, "\n\n");
}

static void put_table_or_listing(Bytes *out, const Block *block, const char *number) {
    put_caption(out, block, number);
    if (block->kind == BLOCK_TABLE)
        put_table(out, &block->table);
    else
        put_listing(out, &block->listing);
    put_text(out, "<sub>", block->note, "</sub>\n\n");
}

// Percent-encodes every byte that could mean something to Markdown or in a URL.
static void put_path(Bytes *out, const char *path) {
    for (; *path; path++) {
        if (strchr(LETTERS_AND_DIGITS "/.-_", *path))
            bytes_append(out, path, 1);
        else
            put(out, render_arena_format(out->arena, "%%%02X", (unsigned char)*path));
    }
}

// A figure's note keeps its line breaks.
static void put_figure_note(Bytes *out, const char *note) {
    while (note && *note) {
        int length = (int)strcspn(note, "\n");
        const char *next = note + length + strspn(note + length, "\n \t\r");
        put_text(out, "<sub>", render_arena_format(out->arena, "%.*s", length, note),
                 *next ? "</sub><br>\n" : "</sub>\n\n");
        note = next;
    }
}

static void put_figure(Bytes *out, const Block *block, const char *number, const char *image) {
    if (!image) {
        if (number)
            put_text(out, render_arena_format(out->arena, "*%s (In the PDF only.)* ", number), block->text,
                     "\n\n");
        return;
    }
    put(out, "![");
    put(out, number ? number : "Figure");
    put_text(out, " ", block->text, "");
    put(out, "](");
    put_path(out, image);
    put(out, ")\n\n");
    put_caption(out, block, number);
    put_figure_note(out, block->note);
}

static void put_block(Bytes *out, const Block *block, const char *number) {
    switch (block->kind) {
    case BLOCK_TITLE:
        put_heading(out, "#", NULL, block->text);
        put_text(out, "", block->label, "\n\n");
        put_text(out, "", block->note, "\n\n");
        break;
    case BLOCK_ABSTRACT:
        put(out, block->text && *block->text ? "**Abstract.** " : "");
        put_paragraphs(out, block->text);
        break;
    case BLOCK_SOURCE:
        put_source(out, block);
        break;
    case BLOCK_CHAPTER:
    case BLOCK_SECTION:
        put_heading(out, block->kind == BLOCK_CHAPTER ? "##" : "###", number, block->text);
        break;
    case BLOCK_PARAGRAPH:
        put_paragraphs(out, block->text);
        break;
    case BLOCK_NOTE:
        put_text(out, "<sub>", block->text, "</sub>\n\n");
        break;
    case BLOCK_CALLOUT:
        put_callout(out, block);
        break;
    case BLOCK_TABLE:
    case BLOCK_LISTING:
        put_table_or_listing(out, block, number);
        break;
    default:
        break;
    }
}

Bytes markdown_write(RenderArena *arena, const Document *document, const char *const *images) {
    Bytes out = {.arena = arena};
    Numbering numbering = {0};
    for (size_t i = 0, figures = 0; i < document->block_count; i++) {
        const Block *block = &document->blocks[i];
        const char *number = numbering_next(&numbering, arena, block);
        if (block_is_figure(block))
            put_figure(&out, block, number, images ? images[figures++] : NULL);
        else
            put_block(&out, block, number);
    }
    return out;
}
