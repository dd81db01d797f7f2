// Chooses the command, and turns its errors into messages and exit statuses.
#include "worker/main.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "cli/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const Command *const commands[] = {&run_command,   &report_command,      &ab_command,  &check_command,
                                          &asm_command,   &instruction_command, &new_command, &doctor_command,
                                          &rerun_command, &export_command};

static void print_overview(FILE *stream) {
    fputs("cyclebook: experiment notebooks for CPU micro-architecture\n\nusage: cyclebook COMMAND ...\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-13s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`cyclebook COMMAND --help` has each one's options and examples; `cyclebook --version` the "
          "version.\n"
          "To start: cyclebook new first && cyclebook run first.lua\n",
          stream);
}

static int dispatch(int count, char **values, Error *error) {
    bool wants_help = text_among(values[0], "help --help -h");
    if (text_among(values[0], "--version version")) {
        puts("cyclebook " CYCLEBOOK_VERSION);
        return EXIT_DONE;
    }
    if (wants_help && count == 1) {
        print_overview(stdout);
        return EXIT_DONE;
    }
    Suggestion suggestion = {.word = values[wants_help ? 1 : 0]};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        suggestion_consider(&suggestion, commands[i]->name);
        if (!text_equal(commands[i]->name, suggestion.word))
            continue;
        Arguments arguments = {0};
        if (!wants_help && !options_parse(commands[i], count, values, &arguments, error))
            return COMMAND_FAILED;
        int status = EXIT_DONE;
        if (wants_help || arguments.given[OPTION_HELP])
            options_print_help(commands[i], stdout);
        else
            status = commands[i]->perform(&arguments, error);
        arena_free(&arguments.arena);
        return status;
    }
    const char *meant = text_ends(suggestion.word, ".lua") ? "run" : suggestion.nearest;
    if (meant)
        error_describe(error, true, "there is no command `%s`; did you mean `%s`?", suggestion.word, meant);
    else
        error_describe(error, true, "there is no command `%s`; --help lists them", suggestion.word);
    return COMMAND_FAILED;
}

// If a standard descriptor were closed, the next file to be opened would take its number, and its place.
static void open_standard_descriptors(void) {
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDWR);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    close(descriptor);
}

int main(int count, char **values) {
    if (count == 2 && text_equal(values[1], WORKER_ARGUMENT))
        _Exit(worker_main());
    if (count < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    setenv("LC_ALL", "C",
           1); // the assembler's and other tools' output is parsed, so it must not be translated
    signal(SIGXFSZ, SIG_IGN); // a file that outgrows its limit is then a failed write like any other
    signal(SIGCHLD, SIG_DFL); // if it were inherited as ignored, children could not be waited for
    Error error = {0};
    open_standard_descriptors();
    int status = watchdog_start(&error) ? dispatch(count - 1, values + 1, &error) : COMMAND_FAILED;
    watchdog_finish();
    if (status != COMMAND_FAILED && (fflush(stdout) != 0 || ferror(stdout))) {
        error_describe(&error, false, "cannot write to standard output: %s", strerror(errno));
        status = COMMAND_FAILED;
    }
    if (status == COMMAND_FAILED && watchdog_signal() != SIGPIPE)
        terminal_say("cyclebook: %s", error.message);
    watchdog_obey_signal();
    if (status == COMMAND_FAILED)
        return error.bad_input ? EXIT_USAGE : EXIT_TROUBLE;
    return status;
}
