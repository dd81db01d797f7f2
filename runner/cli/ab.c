// `cyclebook ab` writes a notebook that compares two builds over many layouts, and runs it.
#include "base/path.h"
#include "base/text.h"
#include "cli/lua_text.h"
#include "cli/measure.h"
#include "cli/reporting.h"
#include "cli/terminal.h"
#include "code/compile.h"
#include "document/wording.h"
#include "linking/link_list.h"
#include "store/file_names.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_LAYOUTS = 48, DEFAULT_THRESHOLD_PERCENT = 2 };

// The brackets have enough equals signs that the text cannot close them.
static const char *lua_long_string(Arena *arena, const char *text) {
    const char *signs = "=";
    while (strstr(text, arena_format(arena, "]%s]", signs)))
        signs = arena_format(arena, "%s=", signs);
    return arena_format(arena, "[%s[\n%s%s]%s]", signs, text, text_ends(text, "\n") ? "" : "\n", signs);
}

// A build is one file, or else words such as "a.o b.o -lm".
static Words items_of(Arena *arena, const char *build) {
    Words items = {0};
    (file_exists(build) ? words_add : words_add_split)(arena, &items, build);
    return items;
}

static const char *lua_list(Arena *arena, const Words *items) {
    Buffer list = {0};
    for (size_t i = 0; i < items->count; i++)
        buffer_format(&list, "%s%s", i ? ", " : "", lua_text_quoted(arena, items->list[i]));
    return arena_format(arena, "{ %s }", buffer_finish(&list, arena));
}

// A library that both builds have is as lucky in one as in the other.
static bool differ_in_shared_libraries(Arena *arena, const Words *old, const Words *new) {
    Words in_old = link_list_find_shared(arena, old), in_new = link_list_find_shared(arena, new);
    size_t common = 0;
    for (size_t i = 0; i < in_old.count; i++)
        for (size_t j = 0; j < in_new.count; j++)
            common += text_equal(in_old.list[i], in_new.list[j]);
    return common < in_old.count || common < in_new.count;
}

static bool read_driver(Arena *arena, const char *path, const char **source, Error *error) {
    Contents contents;
    if (!file_read(arena, path, MAX_SCRIPT_BYTES / 2, &contents, error)) {
        error->bad_input = true;
        return false;
    }
    *source = contents.bytes + (text_starts(contents.bytes, "\xef\xbb\xbf") ? 3 : 0);
    return (strlen(contents.bytes) == contents.length &&
            text_utf8_length(contents.bytes, contents.length) == contents.length) ||
           REFUSE(error,
                  "%s is not C or C++ source in UTF-8; the driver comes first, and then the two builds",
                  path);
}

// The built-in text starts with settings that only stand for these, so that it is a whole notebook too.
static const char *notebook_text_for(Arguments *arguments, const char *source) {
    Arena *arena = &arguments->arena;
    const char *driver = arguments->operands[0], *folder = path_directory(arena, driver);
    const char *cflags = arguments->given[OPTION_CFLAGS] ? arguments->given[OPTION_CFLAGS] : "-O2";
    if (!text_match(NULL, cflags, "(^| )-O", NULL, 0))
        cflags = arena_format(arena, "-O2 %s", cflags);
    if (*folder)
        cflags = arena_format(arena, "%s -iquote %s", cflags, text_shell_quoted(arena, folder));
    Words old = items_of(arena, arguments->operands[1]), new = items_of(arena, arguments->operands[2]);
    return arena_format(
        arena,
        "-- Two builds, compared across layouts. Paths are relative to the folder of this script.\n"
        "local OLD, NEW = %s, %s\nlocal CC, CFLAGS = \"%s\", %s\nlocal LAYOUTS, THRESHOLD_PERCENT = %.0f, "
        "%.15g\n"
        "local IS_SHARED = %s -- they differ in a shared library\nlocal DRIVER = %s%s",
        lua_list(arena, &old), lua_list(arena, &new), compile_is_cxx(driver) ? "c++" : "cc",
        lua_text_quoted(arena, cflags), options_number(arguments, OPTION_LAYOUTS, DEFAULT_LAYOUTS),
        options_number(arguments, OPTION_THRESHOLD, DEFAULT_THRESHOLD_PERCENT),
        differ_in_shared_libraries(arena, &old, &new) ? "true" : "false", lua_long_string(arena, source),
        strstr(notebook_builtin("ab").bytes, "\n\ntitle "));
}

// Returns how many there are.
static size_t print_failures(Arena *arena, const Measurement *measurement) {
    size_t count = 0;
    for (const Point *point = measurement->points; point < measurement->points + measurement->point_count;
         point++)
        if (point->status == STATUS_FAILED && !count++)
            terminal_say("cyclebook: %s failed: %s", point->label, point->note);
    if (count > 1)
        terminal_say("cyclebook: %s failed", wording_count(arena, count - 1, "more point"));
    return count;
}

static int sum_up(RunResults *results, bool strict, Error *error) {
    NotebookResults *notebook = results->notebooks;
    const ClaimResult *ratio = results->claims;
    const Cell *abstract = notebook->evaluated.cells;
    while (abstract->kind != CELL_ABSTRACT)
        abstract++;
    const char *sentence;
    Outcome outcome;
    if (!notebook_text(&notebook->evaluated, abstract, &sentence, &outcome, error))
        return COMMAND_FAILED;
    bool failed = print_failures(&results->arena, notebook->measurements[0]) || results->errors;
    if (sentence)
        terminal_print("%s", sentence);
    if (ratio->verdict >= VERDICT_INCONCLUSIVE && !failed &&
        (strict || ratio->outcome.status >= STATUS_NOISY))
        terminal_say("cyclebook: undecided whether the threshold is passed: %s", ratio->note);
    const char *script =
        folder_path(&results->run.folder, stored_script_name(&results->arena, notebook->name));
    terminal_say("cyclebook: to go on from the notebook, copy %s into this folder and edit it", script);
    terminal_print("report: %s", folder_path(&results->run.folder, REPORT_FILE));
    return failed || ratio->verdict == VERDICT_UNTESTABLE || (strict && ratio->verdict == VERDICT_FAILS)
               ? EXIT_TROUBLE
               : EXIT_DONE;
}

static int perform(Arguments *arguments, Error *error) {
    Arena *arena = &arguments->arena;
    const char *source, *folder;
    if (!read_driver(arena, arguments->operands[0], &source, error))
        return COMMAND_FAILED;
    RunRequest request = measure_request(arguments, "ab");
    request.script_count = 1;
    request.scripts = (char *[]){"ab.lua"};
    request.text = notebook_text_for(arguments, source);
    if (!measure_scripts(arena, &request, &folder, error))
        return COMMAND_FAILED;
    RunResults results;
    int status = reporting_write_run(&results, folder, INFINITY, error)
                     ? sum_up(&results, arguments->given[OPTION_STRICT], error)
                     : COMMAND_FAILED;
    results_close(&results);
    return status;
}

const Command ab_command = {
    .name = "ab",
    .operands = "DRIVER.c OLD NEW",
    .summary = "Compare two builds of a library over many layouts of their code",
    .output = "the run's folder (default: results/DATE-TIME-CPU)",
    .min_operands = 3,
    .max_operands = 3,
    .examples = "  cyclebook ab driver.c old/libsum.a new/libsum.a --cflags '-O2 -Iinclude'\n"
                "  cyclebook ab driver.cpp 'old/a.o old/b.o' 'new/a.o new/b.o' --strict --threshold 1\n",
    .perform = perform,
};
