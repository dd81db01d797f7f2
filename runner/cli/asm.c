// `cyclebook asm` measures one snippet, by wrapping it in a notebook and running that in a scratch folder.
#include "base/text.h"
#include "cli/measure.h"
#include "cli/port_lines.h"
#include "cli/terminal.h"
#include "document/wording.h"
#include "results/results.h"

#include <math.h>
#include <string.h>

static const double DEFAULT_PATIENCE_SECONDS = 5;
enum { UNROLLED_INSTRUCTIONS = 100 };

static void add_lua_string(Buffer *script, const char *text, size_t length) {
    buffer_text(script, "\"");
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)text[i] < ' ' || text[i] == '"' || text[i] == '\\')
            buffer_format(script, "\\%03d", text[i]);
        else
            buffer_add(script, &text[i], 1);
    }
    buffer_text(script, "\"");
}

static void add_field(Buffer *script, const char *key, const char *text) {
    if (text) {
        buffer_format(script, "%s = ", key);
        add_lua_string(script, text, strlen(text));
        buffer_text(script, ", ");
    }
}

static size_t default_unroll(const char *snippet) {
    size_t statements = 1;
    for (const char *at = snippet; *at; at++)
        statements += *at == ';' || *at == '\n';
    return strstr(snippet, ".rept") || statements > UNROLLED_INSTRUCTIONS
               ? 1
               : UNROLLED_INSTRUCTIONS / statements;
}

static const char *write_script(Arguments *arguments, size_t unroll) {
    const char *const *given = arguments->given;
    Buffer script = {0};
    buffer_format(&script,
                  "measure \"asm\" { kernels = { kernel \"snippet\" { unroll = %zu, %s = { bits = %s, ",
                  unroll, arch.name, given[OPTION_BITS] ? given[OPTION_BITS] : "64");
    add_field(&script, "body", arguments->operands[0]);
    add_field(&script, "setup", given[OPTION_SETUP]);
    add_field(&script, "syntax", given[OPTION_SYNTAX]);
    buffer_text(&script, "}, data = { buffer = { size = 65536 } } } }, counters = { ");
    for (const char *name = given[OPTION_COUNTERS] ? given[OPTION_COUNTERS] : "instructions,ports"; *name;
         name += strspn(name, ", ")) {
        add_lua_string(&script, name, strcspn(name, ", "));
        buffer_text(&script, ", ");
        name += strcspn(name, ", ");
    }
    buffer_text(&script, "} }\n");
    return buffer_finish(&script, &arguments->arena);
}

static void print_rate(Arena *arena, const Point *point) {
    const Estimate *instructions = point_estimate(point, "instructions", ORIGIN_COUNT),
                   *cycles = point_estimate(point, "cycles", ORIGIN_COUNT);
    if (!instructions || !(instructions->value > 0 && cycles->value > 0))
        return;
    Status status = instructions->status > cycles->status ? instructions->status : cycles->status;
    terminal_print("%-16s %-18s instructions a cycle: %s over %s", "ipc",
                   wording_estimate(arena, status, instructions->value / cycles->value,
                                    instructions->low / cycles->high, instructions->high / cycles->low),
                   origin_names[instructions->origin], origin_names[cycles->origin]);
}

static int print_answer(RunResults *results, size_t unroll) {
    Arena *arena = &results->arena;
    const Point *point = results->notebooks->measurements[0]->points;
    if (point->status >= STATUS_SKIPPED) {
        terminal_say("cyclebook: the snippet %s: %s",
                     point->status == STATUS_FAILED ? "failed" : "was skipped", point->note);
        return EXIT_TROUBLE;
    }
    for (const Estimate *estimate = point->estimates; estimate < point->estimates + point->estimate_count;
         estimate++) {
        bool unused_port = estimate->origin == ORIGIN_MODELLED && estimate->value == 0;
        bool already_warned = estimate->origin == ORIGIN_COUNTED && isnan(estimate->value);
        if (!unused_port && !already_warned && !port_lines_replace(estimate))
            terminal_print(
                "%-16s %-18s %s%s%s", estimate->name,
                wording_estimate(arena, estimate->status, estimate->value, estimate->low, estimate->high),
                origin_names[estimate->origin], estimate->note ? ": " : "",
                estimate->note ? estimate->note : "");
    }
    print_rate(arena, point);
    port_lines_print_snippet(results, point);
    terminal_print("per copy of the snippet; the loop holds %zu, and its own two instructions are included",
                   unroll);
    const char *doubt = properties_get(&results->run.folder.info, INFO_GATE_DOUBT),
               *untimed = results_why_untimed(results);
    if (untimed)
        terminal_say("cyclebook: nothing was measured: %s", untimed);
    else if (*doubt)
        terminal_say("cyclebook: %s", doubt);
    return EXIT_DONE;
}

static int measure_in(const char *scratch, Arguments *arguments, Error *error) {
    Arena *arena = &arguments->arena;
    size_t unroll =
        (size_t)options_number(arguments, OPTION_UNROLL, (double)default_unroll(arguments->operands[0]));
    const char *script = write_script(arguments, unroll), *folder;
    char *path = arena_format(arena, "%s/snippet.lua", scratch);
    RunRequest request = measure_request(arguments, "asm");
    request.scripts = &path;
    request.silent = request.options.quick = true;
    request.options.skip_probe = !arguments->given[OPTION_COUNTERS];
    request.options.folder = arena_format(arena, "%s/run", scratch);
    request.options.patience_seconds = options_number(arguments, OPTION_PATIENCE, DEFAULT_PATIENCE_SECONDS);
    if (!file_write(path, script, strlen(script), error) ||
        !measure_scripts(arena, &request, &folder, error)) {
        if (text_starts(error->message, path)) // drop "FILE:1: ", since the user never saw that file
            error_describe(error, error->bad_input, "%s", error->message + strlen(path) + strlen(":1: "));
        return COMMAND_FAILED;
    }
    RunResults results;
    int status = results_open(&results, folder, NULL, &terminal_warnings, error)
                     ? print_answer(&results, unroll)
                     : COMMAND_FAILED;
    results_close(&results);
    return status;
}

static int perform(Arguments *arguments, Error *error) {
    const char *scratch = scratch_create(&arguments->arena, error);
    if (!scratch)
        return COMMAND_FAILED;
    int status = measure_in(scratch, arguments, error);
    scratch_remove(scratch);
    return status;
}

const Command asm_command = {
    .name = "asm",
    .operands = "'CODE'",
    .summary = "Measure one snippet of assembly, and answer on the terminal",
    .min_operands = 1,
    .max_operands = 1,
    .examples = "  cyclebook asm 'imul rax, rax'\n"
                "  cyclebook asm 'add %rax, %rbx; add %rbx, %rax' --syntax att\n"
                "  cyclebook asm 'add [rsi], rax' --setup 'lea rsi, [rip + buffer]'   # 64 KiB of zeros\n",
    .perform = perform,
};
