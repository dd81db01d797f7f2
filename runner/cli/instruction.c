// `cyclebook instruction` writes a notebook that times single instructions, and runs it.
#include "base/text.h"
#include "cli/instruction_print.h"
#include "cli/lua_text.h"
#include "cli/measure.h"
#include "cli/reporting.h"
#include "cli/terminal.h"
#include "code/advice.h"
#include "instruction/loops.h"
#include "instruction/reading.h"
#include "store/file_names.h"

#include <math.h>
#include <string.h>

static bool is_listed(const Words *words, const char *word) {
    for (size_t i = 0; i < words->count; i++)
        if (text_equal(words->list[i], word))
            return true;
    return false;
}

static const char *syntax_of(const Arguments *arguments, const char *text) {
    const char *given = arguments->given[OPTION_SYNTAX];
    return given ? given : text_match(NULL, text, "^[^#;/]*%", NULL, 0) ? "att" : "intel";
}

// Each distinct operand of the command, without the white space around it and with spaces for its tabs.
// Blank ones are left out, since xargs passes on a file's blank lines.
static bool list_instructions(Arguments *arguments, Words *texts, Error *error) {
    for (size_t i = 0; i < arguments->operand_count; i++) {
        char *text = text_trim(arena_text(&arguments->arena, arguments->operands[i]));
        for (char *tab = text; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        if (text_utf8_length(text, strlen(text)) < strlen(text) || strstr(text, "${"))
            return REFUSE(error,
                          "argument %zu is not an instruction; write one in quotes, as in 'imul rax, rbx'",
                          i + 1);
        if (*text && !is_listed(texts, text))
            words_add(&arguments->arena, texts, text);
    }
    return texts->count ||
           REFUSE(error, "every argument is blank; write an instruction in quotes, as in 'imul rax, rbx'");
}

// The user has no script, so a message loses its place in one, and any advice about a kernel's fields.
static void reword(const Words *texts, Error *error) {
    static const char *const endings[][2] = {
        {"; " PASTE_NEEDS_SYNTAX, ""},
        {"; set syntax = \"listing\"", "; write only the instruction"},
        {"; set bits = 32", "; use the 64-bit register"},
        {": it is no label", "; write a register, a number, or an address such as [rsi + 8]"}};
    const char *place = strstr(error->message, ": kernel ");
    if (*error->message == ':' && place) {
        place += strlen(": kernel ");
        error_describe(error, error->bad_input, "%.*s", (int)strcspn(place, "\n"), place);
    }
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if ((place = strstr(error->message, endings[i][0])))
            error_describe(error, error->bad_input, "%.*s%s", (int)(place - error->message), error->message,
                           endings[i][1]);
    RegisterKind kind;
    int index;
    if (texts->count > 1 && !strchr(texts->list[0], ' ') &&
        (text_ends(texts->list[1], ",") || arch_read_register(texts->list[1], &kind, &index)))
        error_describe(error, true, "%s; put quotes around each instruction", error->message);
}

static bool read_forms(Arguments *arguments, const Words *texts, InstructionForm *forms, Error *error) {
    static const ScriptFile no_script = {"", ""};
    Arena *arena = &arguments->arena;
    Kernel *kernels = NEW(arena, Kernel, texts->count);
    for (size_t i = 0; i < texts->count; i++) {
        const char *text = texts->list[i], *syntax = syntax_of(arguments, text);
        kernels[i] = (Kernel){
            .label = arena_format(arena, "`%s`", text), .file = &no_script, .parts[PART_LOOP] = text};
        for (const KernelField *field = kernel_field_table; field < kernel_field_table + kernel_field_count;
             field++)
            kernel_field_set(&kernels[i].fields, field,
                             text_equal(field->name, "syntax")
                                 ? (KernelFieldValue){.integer = kernel_field_choice(field, syntax)}
                                 : kernel_field_unset(field));
        if (kernels[i].syntax != SYNTAX_INTEL && !text_equal(arch.name, "x86_64"))
            return REFUSE(error, "`%s`: the syntax %s is for x86 only", text, syntax);
    }
    if (reading_forms(arena, kernels, texts->count, forms, error))
        return true;
    reword(texts, error);
    return false;
}

// Adds the instruction's row of the notebook's list, and notes the bridges that its chains need.
static void add_row(Arena *arena, Buffer *rows, const InstructionForm *form, Words *bridges) {
    size_t count = 0;
    const LatencyPath *paths = form->unsupported ? NULL : paths_list(arena, form, &count);
    buffer_text(rows, "paths = {");
    for (size_t i = 0; i < count; i++) {
        GeneratedLoop loop = {0};
        buffer_text(rows, i ? ", {" : " {");
        if (paths[i].from != NO_OPERAND)
            buffer_format(rows, " \"%s\", \"%s\" ", form->operands[paths[i].from].name,
                          form->operands[paths[i].to].name);
        buffer_text(rows, "}");
        if (!paths[i].impossible && latency_write(arena, form, paths[i], &loop) && loop.reference &&
            !is_listed(bridges, loop.reference))
            words_add(arena, bridges, loop.reference);
    }
    buffer_text(rows, count ? " } },\n" : "} },\n");
}

// The built-in text starts with settings that only stand for these, so that it is a whole notebook too.
static const char *notebook_text_for(Arguments *arguments, const Words *texts, const InstructionForm *forms) {
    Arena *arena = &arguments->arena;
    Buffer script = {0};
    Words bridges = {0};
    buffer_format(&script,
                  "-- Single instructions. A path leads from an input to an output.\n"
                  "local COUNTERS = %s\nlocal INSTRUCTIONS = {\n",
                  arguments->given[OPTION_NO_PORTS] ? "{}" : "{ \"ports\" }");
    for (size_t i = 0; i < texts->count; i++) {
        const char *syntax = syntax_of(arguments, texts->list[i]);
        buffer_format(&script, "  { %s, ", lua_text_quoted(arena, texts->list[i]));
        if (!text_equal(syntax, "intel"))
            buffer_format(&script, "syntax = \"%s\", ", syntax);
        add_row(arena, &script, &forms[i], &bridges);
    }
    buffer_text(&script,
                "}\n-- Some chains are closed by these, whose own latency is measured and taken off.\n"
                "local BRIDGES = {");
    size_t listed = 0;
    for (size_t i = 0; i < bridges.count; i++)
        if (!is_listed(texts, bridges.list[i]))
            buffer_format(&script, "%s \"%s\"", listed++ ? "," : "", bridges.list[i]);
    buffer_format(&script, "%s}%s", listed ? " " : "",
                  strstr(notebook_builtin("instruction").bytes, "\n\ntitle "));
    return buffer_finish(&script, arena);
}

static int sum_up(RunResults *results) {
    const Folder *folder = &results->run.folder;
    const char *doubts[MAX_DOUBTS];
    size_t statuses[STATUS_COUNT] = {0}, doubt_count = results_doubts(results, doubts);
    results_count_statuses(results, statuses);
    instruction_print_tables(results);
    for (size_t i = 0; i < doubt_count; i++)
        terminal_say("cyclebook: %s", doubts[i]);
    terminal_print("table: %s", folder_path(folder, INSTRUCTIONS_FILE));
    terminal_print("report: %s", folder_path(folder, REPORT_FILE));
    return statuses[STATUS_FAILED] || results->errors ? EXIT_TROUBLE : EXIT_DONE;
}

static int perform(Arguments *arguments, Error *error) {
    Arena *arena = &arguments->arena;
    Words texts = {0};
    InstructionForm *forms = NEW(arena, InstructionForm, arguments->operand_count);
    if (!list_instructions(arguments, &texts, error) || !read_forms(arguments, &texts, forms, error))
        return COMMAND_FAILED;
    const char *folder;
    RunRequest request = measure_request(arguments, "instruction");
    request.script_count = 1;
    request.scripts = (char *[]){"instructions.lua"};
    request.text = notebook_text_for(arguments, &texts, forms);
    if (!measure_scripts(arena, &request, &folder, error))
        return COMMAND_FAILED;
    RunResults results;
    int status = reporting_write_run(&results, folder, INFINITY, error) ? sum_up(&results) : COMMAND_FAILED;
    results_close(&results);
    return status;
}

const Command instruction_command = {
    .name = "instruction",
    .operands = "'INSTRUCTION'...",
    .summary = "Measure the latencies, throughput and ports of single instructions",
    .output = "the run's folder (default: results/DATE-TIME-CPU)",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .examples = "  cyclebook instruction 'vpermb zmm0, zmm1, zmm2' 'adc rax, [rsi]'\n"
                "  cyclebook instruction 'imul %rbx, %rax' --no-ports\n"
                "  xargs -d '\\n' cyclebook instruction -o table < instructions.txt\n",
    .perform = perform,
};
