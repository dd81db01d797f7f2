// Splits a kernel's assembly into lines, and checks each of their statements.
#include "code/parse.h"

#include "base/text.h"
#include "code/advice.h"
#include "code/constants.h"
#include "code/numbers.h"
#include "code/origin.h"
#include "code/pasted.h"
#include "code/sections.h"

#include <ctype.h>
#include <string.h>

#define VALUE_DIRECTIVES ".short .word .long .int .quad .float .double .zero"
// Directives that cannot affect another kernel in the same file.
#define CONTAINED_DIRECTIVES                                                                         \
    ".byte .short .word .long .int .quad .inst .float .double .fill .skip .space .zero .rept .endr " \
    ".p2align .balign .align .nops"

typedef struct {
    Arena *arena;
    ParsedAssembly *assembly;
    const char *data_names, *variables; // each is a list of names with spaces between
    Part part;
    Syntax syntax;          // a directive may change it
    bool compiled;          // a compiler wrote the part
    bool started, labelled; // the part has had an instruction, and a label
    Error *error;
} StatementChecker;

static bool split(Arena *arena, const char *text, ParsedAssembly *assembly, Part part, Error *error) {
    const Kernel *kernel = assembly->kernel;
    ParsedPart *parsed = &assembly->parts[part];
    char *rest = arena_text(arena, text);
    assembly->texts[part] = text;
    assembly->cut_texts[part] = rest;
    assembly->text_bytes[part] = strlen(text);
    for (char *line; (line = strsep(&rest, "\r\n"));) {
        if (!*(line = text_trim(line)))
            continue;
        // A line that starts like a name is left to the assembler: `a: db 1` also looks like a listing.
        if (kernel->syntax != SYNTAX_LISTING && !isalpha((unsigned char)*line) && !strchr("._#;/*", *line) &&
            pasted_is_listing_line(line))
            return REFUSE_LINE(assembly, line, error, PASTE_NEEDS_SYNTAX);
        *PUSH(arena, parsed->lines, parsed->count) = (Line){.written = line, .code = line};
        if (parsed->count > MAX_SOURCE_LINES)
            return REFUSE_KERNEL(kernel, NULL, error, "it passes the limit of %d lines", MAX_SOURCE_LINES);
    }
    return true;
}

// The functions that return a text give the reason to refuse the statement, or NULL.

static const char *add_label(StatementChecker *checker, const Statement *label) {
    ParsedAssembly *assembly = checker->assembly;
    const char *name = label->word;
    checker->labelled |= label->place == PLACE_PART;
    if (isdigit((unsigned char)*name) || !strchr(label->text, ':'))
        return NULL;
    if (arch_is_reserved(name))
        return arena_format(checker->arena, "the assembler would misread the label `%s`; rename it", name);
    if (text_among(name, checker->data_names))
        return arena_format(checker->arena, "`%s` is both a label and a name in `data`", name);
    *PUSH(checker->arena, assembly->labels, assembly->label_count) = (Label){name, checker->part};
    return NULL;
}

static const char *check_directive(StatementChecker *checker, Statement *directive) {
    const char *word = directive->word, *groups[2];
    if (text_among(word, ".att_syntax .intel_syntax")) {
        checker->syntax = text_equal(word, ".att_syntax") ? SYNTAX_ATT : SYNTAX_INTEL;
        checker->assembly->parts[checker->part].changes_state = true;
    } else if (text_match(checker->arena, directive->text, "^(\\.code|use|\\[?bits[ \t]+)(16|32|64)", groups,
                          2) &&
               !text_equal(groups[1], checker->assembly->kernel->bits == 32 ? "32" : "64")) {
        return "this would assemble for one mode what the processor runs in another; delete the line, and "
               "set bits = 32 for 32-bit code";
    } else if (text_equal(word, ".end")) {
        return "the assembler would ignore all that follows this line; delete it";
    } else if (text_among(word, ".struct .offset absolute")) {
        return "the lines after this one would give no code; delete it, and name offsets with `=` or `equ`";
    } else if (strstr(directive->text, "@feat.00")) { // marks an object file for Windows
        directive->text = "";
    } else if (text_among(word, ".comm .lcomm") &&
               text_match(checker->arena, statement_operands(directive), "^([^,]+),", groups, 1)) {
        // There is no linker to give a common symbol its memory.
        directive->text =
            arena_format(checker->arena, ".local %s\n.comm %s", groups[0], statement_operands(directive));
    }
    return NULL;
}

// Clang asks for 0x90 as the padding and means long NOPs, which GNU as gives by itself.
static const char *without_fill(Arena *arena, const char *padding) {
    const char *groups[2];
    if (!text_match(arena, padding, "^(\\.p2align[ \t]+[0-9]+), *0x90(,.*|)$", groups, 2))
        return padding;
    return arena_format(arena, "%s%s%s", groups[0], *groups[1] ? "," : "", groups[1]);
}

static const char *check_statement(StatementChecker *checker, Statement *statement) {
    ParsedAssembly *assembly = checker->assembly;
    StatementKind kind = statement->kind;
    if (kind == STATEMENT_LABEL)
        return add_label(checker, statement);
    if (kind == STATEMENT_METADATA) {
        statement->text = "";
        return NULL;
    }
    // A compiler aligns the start of its function, which here is the job of `offset`.
    bool leads = checker->part == PART_LOOP && statement->place == PLACE_PART && !checker->started;
    if (kind == STATEMENT_PADDING && checker->compiled)
        statement->text = leads ? "" : without_fill(checker->arena, statement->text);
    else if (kind == STATEMENT_PADDING && leads && !checker->labelled && strstr(statement->word, "align"))
        assembly->leading_padding = statement->line->written;
    if (checker->syntax == SYNTAX_INTEL && text_equal(arch.name, "x86_64"))
        statement->text = numbers_translate_hex(checker->arena, statement->text);
    // The NOP helpers write .byte, whatever the syntax.
    if (checker->syntax == SYNTAX_NASM && text_starts(statement->text, ".byte "))
        statement->text = arena_format(checker->arena, "db %s", statement_operands(statement));
    bool in_code = statement->place <= PLACE_OTHER_CODE;
    checker->started |= in_code && kind >= STATEMENT_INSTRUCTION && kind <= STATEMENT_INTEGERS;
    assembly->registers |=
        in_code && !text_equal(statement->word, ".byte") ? arch_registers_named(statement->text) : 0;
    assembly->pads |= in_code && kind == STATEMENT_PADDING;
    assembly->has_values |= in_code && (kind == STATEMENT_INTEGERS || kind == STATEMENT_CONSTANTS);
    assembly->alone |= strpbrk(statement->text, "=\"'/:") ||
                       (*statement->text == '.' && !text_among(statement->word, CONTAINED_DIRECTIVES));
    const char *cause = numbers_misreading(statement->text);
    if (!cause && kind == STATEMENT_OTHER)
        cause = check_directive(checker, statement);
    if (!cause && checker->syntax != SYNTAX_NASM && *statement->text)
        cause = arch_misreading(statement->text, checker->syntax, assembly->kernel->bits, checker->variables);
    return cause;
}

// Lists the names of variables: those in `data`, and each label of the helpers that is followed by values.
static const char *list_variables(Arena *arena, const Statements *helpers, const char *data_names) {
    Buffer names = {0};
    buffer_text(&names, data_names);
    for (size_t i = 0; i + 1 < helpers->count; i++) {
        const Statement *label = &helpers->items[i];
        if (label->kind == STATEMENT_LABEL && !isdigit((unsigned char)*label->word) &&
            text_among(label[1].word, VALUE_DIRECTIVES))
            buffer_format(&names, "%s ", label->word);
    }
    return buffer_finish(&names, arena);
}

// Local labels start with a dot, a digit, L or MASM's $L. GCC's `f.cold` is entered at a local label.
static const char *find_unused_function(const Statements *loop, const Map *uses) {
    const Statement *previous = NULL, *label = NULL;
    for (const Statement *at = loop->items; at != loop->items + loop->count; at++) {
        if (at->place > PLACE_OTHER_CODE)
            continue;
        if (at->kind == STATEMENT_INSTRUCTION && label)
            return at->line->written;
        if (at->kind == STATEMENT_INSTRUCTION)
            previous = at;
        else if (at->kind == STATEMENT_LABEL && previous && !uses_of(uses, at->word).first &&
                 (loop->compiled || statement_flow(previous) == FLOW_RETURN) &&
                 !strchr(".L0123456789", *at->word) && !text_starts(at->word, "__L") &&
                 !strstr(at->word, "cold"))
            label = at;
    }
    return NULL;
}

// The helpers are only ever jumped to or called, so their code and constants can stay where they are written.
static bool arrange(Arena *arena, ParsedAssembly *assembly, Statements *parts, Error *error) {
    for (Part part = 0; part < PART_COUNT; part++)
        if (!sections_follow(arena, assembly, part, &parts[part], error))
            return false;
    Map uses = uses_collect(arena, parts);
    for (Part part = PART_SETUP; part < PART_COUNT; part++)
        if (!sections_join(arena, assembly, part, &parts[part], &uses, error) ||
            !constants_set_aside(arena, assembly, part, &parts[part], &uses, error))
            return false;
    assembly->unused_function = find_unused_function(&parts[PART_LOOP], &uses);
    return true;
}

static bool check_parts(Arena *arena, ParsedAssembly *assembly, Statements *parts, Error *error) {
    Buffer names = {0};
    for (size_t i = 0; i < assembly->kernel->data_count; i++)
        buffer_format(&names, "%s ", assembly->kernel->data[i].name);
    const char *data_names = buffer_finish(&names, arena);
    const char *variables = list_variables(arena, &parts[PART_HELPERS], data_names);
    for (Part part = 0; part < PART_COUNT; part++) {
        StatementChecker checker = {arena,
                                    assembly,
                                    data_names,
                                    variables,
                                    part,
                                    assembly->parts[part].syntax,
                                    parts[part].compiled,
                                    .error = error};
        for (size_t i = 0; i < parts[part].count; i++) {
            const char *cause = check_statement(&checker, &parts[part].items[i]);
            if (cause)
                return REFUSE_LINE(assembly, parts[part].items[i].line->written, error, "%s", cause);
        }
        statements_write(arena, &parts[part], &assembly->parts[part]);
    }
    return true;
}

bool parse_assembly(Arena *arena, const Kernel *kernel, size_t thread, ParsedAssembly *assembly,
                    Error *error) {
    *assembly = (ParsedAssembly){.kernel = kernel, .alone = kernel->syntax == SYNTAX_NASM};
    for (Part part = 0; part < PART_COUNT; part++) {
        assembly->parts[part].syntax = kernel->syntax;
        if (kernel->parts[part] &&
            !split(arena, kernel_part(arena, kernel, part, thread), assembly, part, error))
            return false;
    }
    if (kernel->syntax == SYNTAX_LISTING && !pasted_translate(arena, assembly, error))
        return false;
    if ((assembly->parts[PART_LOOP].count + 1) * kernel->unroll > MAX_SOURCE_LINES)
        return REFUSE_KERNEL(kernel, NULL, error, "unrolled, it passes the limit of %d lines",
                             MAX_SOURCE_LINES);
    Statements parts[PART_COUNT];
    return statements_read(arena, assembly, parts, error) && arrange(arena, assembly, parts, error) &&
           check_parts(arena, assembly, parts, error);
}
