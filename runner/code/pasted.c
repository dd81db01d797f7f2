// Turns an x86 listing back into assembly. pasted_rows.c finds its instructions, pasted_branch.c,
// pasted_number.c and pasted_spelling.c rewrite them, and pasted_check.c later compares what was built with
// the listing.
#include "code/pasted.h"

#include "base/text.h"
#include "code/origin.h"
#include "code/pasted_branch.h"
#include "code/pasted_number.h"
#include "code/pasted_spelling.h"
#include "code/pasted_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_TEXT = 400, LONGEST_PLAIN_NOP = 10 };

// The part that is being translated.
typedef struct {
    Paste *paste;
    Part part;
    PastedRows *rows;
    Syntax syntax;
    Radix radix;
} PartTranslator;

static bool refuse(const PartTranslator *translator, const char *written, const char *cause) {
    return REFUSE_LINE(translator->paste->assembly, written, translator->paste->error, "%s", cause);
}

static bool is_nop(const InstructionText *split) {
    return text_starts(split->mnemonic, "nop") || text_equal(split->mnemonic, "npad") ||
           (text_equal(split->mnemonic, "xchg") && matches(split->operands, "^%?ax, *%?ax$"));
}

// perf's short form prints NOPs of all lengths as `nop`. One between two addresses takes the room that the
// other instructions there leave. Returns NULL if there is no such pair, or another NOP shares it.
static const char *nop_to_fit(const PartTranslator *translator, PastedRow *row) {
    const PastedRows *rows = translator->rows;
    PastedRow *before = row, *after = row + 1, *end = rows->rows + rows->count;
    while (!before->line.style && before > rows->rows)
        before--;
    if (!before->line.style && before->label_count) { // the function's heading, from which perf counts
        before->line.style = ADDRESS_COLON;
        before->line.address = 0;
    }
    while (after < end && !after->line.style && !text_equal(after->line.text, "nop"))
        after++;
    if (!before->line.style || after == end || !after->line.style ||
        translator->paste->assembly->kernel->bits != 64)
        return NULL;
    return arena_format(translator->paste->arena, ".nops %" PRIu64 " - (%s - %s) - (%s - %s)",
                        after->line.address - before->line.address, row->name, before->name, after->name,
                        row[1].name);
}

// A long NOP's text does not give its length, so it is built from the length. `code` is left alone if the
// text can be assembled as it is.
static bool translate_nop(const PartTranslator *translator, PastedRow *row, const InstructionText *split,
                          const char **code) {
    Arena *arena = translator->paste->arena;
    bool exchange = *split->mnemonic == 'x';
    size_t length = exchange ? 2 + strlen(split->prefixes) / strlen("data16 ") : row->length;
    // A bare `nop` may be of any length in perf, and of four bytes in JMH. Where there is more room after
    // one, a line is missing.
    size_t longest = !row->line.profiled ? 2 : row->line.style == ADDRESS_PREFIXED ? 4 : LONGEST_INSTRUCTION;
    if (!*split->operands && length > longest)
        length = 1;
    if (length && length <= LONGEST_INSTRUCTION)
        *code = pasted_spelling_nop(arena, row->line.text, length);
    else if (*split->operands || (translator->rows->abridged && !(*code = nop_to_fit(translator, row))))
        return refuse(
            translator, row->written,
            "the listing does not show how long this NOP is; paste a listing with every address, such "
            "as `perf annotate --stdio` prints, or write its bytes with `.byte`, or delete it if it "
            "is outside the loop");
    return true;
}

// The .NET JIT writes its padding as `align [7 bytes for IG04]`.
static const char *translate_padding(Arena *arena, PastedRow *row, const InstructionText *split) {
    size_t length = strtoul(split->operands + 1, NULL, 10),
           first = length > LONGEST_PLAIN_NOP ? length / 2 : 0;
    if (!length || length > LONGEST_INSTRUCTION)
        return NULL;
    row->padding = true;
    if (row->line.byte_count)
        return pasted_spelling_bytes(arena, row->line.bytes, row->line.byte_count);
    row->length = length;
    if (first)
        return arena_format(arena, "%s,%s", pasted_spelling_nop(arena, "", first),
                            pasted_spelling_nop(arena, "", length - first) + strlen(".byte"));
    return pasted_spelling_nop(arena, "", length);
}

static bool translate_other(const PartTranslator *translator, PastedRow *row, const char **code) {
    Arena *arena = translator->paste->arena;
    int bits = translator->paste->assembly->kernel->bits;
    const PastedLine *line = &row->line;
    if (strcasestr(line->text, "rip") && strstr(line->comment, "+0x") &&
        matches(line->text, "[ \t,](0x)?0\\(%rip\\)|\\[rip\\+0x0\\]"))
        return refuse(
            translator, row->written,
            "this address is not filled in yet; disassemble the linked program, not an object file");
    if (matches(line->text, "^(call|(tail\\.)?jmp) +\\[?[^][]{3,}[:.][^][]*\\("))
        return refuse(
            translator, row->written,
            "this goes to a method that is not in the pasted code; write a stand-in in `helpers` and "
            "call that by its label, or write `ud2` if this is never reached");
    const char *named = pasted_spelling_variable(arena, translator->rows, row, bits), *cause = NULL;
    // A return stays text, since that is what the parser of plain assembly looks for.
    row->copied = line->byte_count && !named && !matches(line->text, "^(rep[a-z]* +)?retq?$");
    // A name's offset is decimal in a comment, and the radix does not matter where the bytes are used.
    Radix radix = translator->radix;
    if (radix != RADIX_ATT && (row->copied || (named && *line->comment)))
        radix = row->copied ? RADIX_HEX : RADIX_DECIMAL;
    if (!(*code = pasted_number_respell(arena, named ? named : line->text, radix, &cause)))
        return refuse(translator, row->written, cause);
    *code = pasted_spelling_words(arena, translator->rows, *code);
    if (!row->copied)
        return true;
    cause = arch_misreading(*code, translator->syntax, bits, "");
    *code = pasted_spelling_bytes(arena, line->bytes, line->byte_count);
    return !cause || refuse(translator, row->written, cause);
}

// Whether an instruction follows the line's `;`, so that it may be no comment.
static bool has_second_statement(Arena *arena, const PastedLine *line) {
    if (*line->comment != ';')
        return false;
    PastedLine second = pasted_line_read(arena, line->comment + 1, false);
    return pasted_text_kind(arena, second.text, false) == TEXT_INSTRUCTION;
}

// Whether the text after a `;` names a register, or is an instruction that needs none and is no English word.
static bool is_surely_code(const char *comment) {
    return arch_registers_named(comment) ||
           text_match(
               NULL, comment,
               "^;[ \t]*(rep[nez]* |(cbw|cwde?|cdqe?|cqo|[ls]ahf|rd(tscp?|pmc|pru|pkru)|cpuid|xgetbv|xlatb?|"
               "syscall)[ \t]*$|(i?mul|i?div) .*\\[)",
               NULL, 0);
}

static bool translate_row(const PartTranslator *translator, PastedRow *row, const char **code) {
    Arena *arena = translator->paste->arena;
    InstructionText split = pasted_text_split(arena, row->line.text);
    if (row->line.statement && !row->length && has_second_statement(arena, &row->line))
        return refuse(translator, row->written,
                      "in a listing `;` starts a comment, so what follows it would not run; give each "
                      "instruction its own line, or start the comment with `#`");
    if (!pasted_branch_translate(translator->paste, translator->part, row, code))
        return false;
    if (*code)
        return true;
    if (strlen(row->line.text) > LONGEST_TEXT)
        return refuse(translator, row->written,
                      "this line is too long for an instruction; give each its own line");
    if (text_equal(split.mnemonic, "align") && matches(split.operands, "^\\[[0-9]+ bytes") &&
        (*code = translate_padding(arena, row, &split)))
        return true;
    // Old versions of BenchmarkDotNet print [rbp-40] as [rbp+0FFC0].
    if (translator->rows->benchmark_dotnet && matches(split.operands, "\\+0F[0-9A-F]{3}\\]"))
        return refuse(
            translator, row->written,
            "BenchmarkDotNet may have cut a negative displacement to 16 bits here; write it with 0x "
            "and its true sign");
    if (is_nop(&split) && row->line.byte_count) {
        row->copied = true;
        *code = pasted_spelling_bytes(arena, row->line.bytes, row->line.byte_count);
    } else if (is_nop(&split) && !translate_nop(translator, row, &split, code)) {
        return false;
    }
    return *code || translate_other(translator, row, code);
}

// AT&T's `$` is on the first operand. NASM's hex has one too, and so have MSVC's labels.
static bool is_att(const char *text) {
    return strpbrk(text, "%$") && *text != ';' && !matches(text, "\\$L[LN][0-9]") &&
           matches(text, "^[^#\"]*[ \t,(*]%[a-z]{2}|^[^#\"]*%[rk][0-9]|^[^.#\"][^,[#\"]*[ \t]\\$");
}

// A listing without addresses looks just like plain assembly, but may have unmarked hex and `;` comments.
static bool translate_unaddressed(const PartTranslator *translator, ParsedPart *parsed) {
    Arena *arena = translator->paste->arena;
    PastedRows view = {.rows = NEW(arena, PastedRow, parsed->count), .count = parsed->count};
    bool local_labels = false; // 1b and 1f are then no numbers
    for (size_t i = 0; i < parsed->count; i++) {
        PastedLine *line = &view.rows[i].line;
        *line = pasted_line_read(arena, parsed->lines[i].code, false);
        local_labels |= line->style != ADDRESS_NONE;
        if (*line->text == '.' || line->byte_count || strpbrk(line->text, "\"'"))
            line->text = "";
    }
    Radix radix = translator->syntax == SYNTAX_ATT ? RADIX_ATT : pasted_number_radix(arena, &view);
    if (radix == RADIX_HEX)
        radix = RADIX_UNKNOWN; // the other numbers may be a person's, and decimal
    for (size_t i = 0; i < parsed->count; i++) {
        const PastedLine *line = &view.rows[i].line;
        const char *text = line->text, *cause;
        if (!*text)
            continue;
        if (!pasted_text_is_branch(pasted_text_split(arena, text).mnemonic) &&
            !(text = pasted_number_respell(arena, text, radix, &cause)))
            return refuse(translator, parsed->lines[i].written, cause);
        bool remark = *line->comment == ';' && !line->statement &&
                      !(has_second_statement(arena, line) && is_surely_code(line->comment));
        int before = (int)(strstr(line->clean, line->text) - line->clean);
        const char *after = remark ? "" : line->clean + before + strlen(line->text);
        parsed->lines[i].code =
            arena_format(arena, "%.*s%s%s", before, line->clean, local_labels ? line->text : text, after);
    }
    return true;
}

static bool translate_part(Paste *paste, Part part) {
    PastedRows *rows = &paste->parts[part];
    ParsedPart *parsed = &paste->assembly->parts[part];
    PartTranslator translator = {paste, part, rows, SYNTAX_INTEL, RADIX_ATT};
    for (size_t i = 0; i < (rows->count ? rows->count : parsed->count); i++)
        if (is_att(rows->count ? rows->rows[i].line.text : parsed->lines[i].code))
            translator.syntax = SYNTAX_ATT;
    parsed->syntax = translator.syntax;
    if (!rows->count)
        return (part != PART_LOOP && !paste->parts[PART_LOOP].benchmark_dotnet) ||
               translate_unaddressed(&translator, parsed);
    if (translator.syntax == SYNTAX_INTEL)
        translator.radix = pasted_number_radix(paste->arena, rows);
    *parsed = (ParsedPart){.syntax = translator.syntax};
    for (PastedRow *row = rows->rows; row < rows->rows + rows->count; row++) {
        const char *code;
        if (!translate_row(&translator, row, &code))
            return false;
        *PUSH(paste->arena, parsed->lines, parsed->count) =
            (Line){.written = row->written,
                   .code = arena_format(paste->arena, "%s: %s", row->name, code),
                   .pasted = row};
    }
    return true;
}

bool pasted_translate(Arena *arena, ParsedAssembly *assembly, Error *error) {
    Paste *paste = NEW(arena, Paste, 1);
    *paste = (Paste){.arena = arena, .assembly = assembly, .error = error};
    for (Part part = 0; part < PART_COUNT; part++)
        if (!pasted_rows_read(arena, assembly, part, &paste->parts[part], error))
            return false;
    if (!pasted_branch_index(paste))
        return false;
    for (Part part = 0; part < PART_COUNT; part++)
        if (!translate_part(paste, part))
            return false;
    for (Part part = 0; part < PART_COUNT; part++) {
        const PastedRow *end = &paste->parts[part].end;
        ParsedPart *parsed = &assembly->parts[part];
        if (end->written || end->label_count)
            *PUSH(arena, parsed->lines, parsed->count) =
                (Line){.written = "", .code = arena_format(arena, "%s:", end->name), .pasted = end};
    }
    return true;
}

bool pasted_is_listing_line(const char *line) {
    Arena arena = {0};
    PastedLine read = pasted_line_read(&arena, line, true);
    // Plain assembly may have a label such as `10:` or `add:`, and a definition such as `c0 db 1`.
    bool label =
        read.style == ADDRESS_COLON && (!strchr(DECIMAL_DIGITS, *read.unmargined) ||
                                        strspn(read.unmargined, DECIMAL_DIGITS) == read.address_digits);
    bool bytes = read.byte_count &&
                 !matches(line, "^([0-9a-z]+:[ \t]*)?([a-z][a-z0-9]*[ \t]+)?(d[bwdq]|equ|times|=)([ \t]|$)");
    bool listed = read.profiled || (read.style && !label) || bytes || strchr(line, '\x1b') ||
                  (*line == 'M' && matches(line, "^M[0-9]{2}_L[0-9]{2,}:")) ||
                  (strchr(read.text, '[') && matches(read.text, "[ ,][bg]word ptr|^align +\\["));
    arena_free(&arena);
    return listed;
}
