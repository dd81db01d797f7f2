// What a command is, and how its options are parsed. The options themselves are in cli/option_list.h.
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdio.h>

// The exit statuses. A command that has set its error returns COMMAND_FAILED, which main turns into one of
// them.
enum { COMMAND_FAILED = -1, EXIT_DONE, EXIT_TROUBLE, EXIT_USAGE };

typedef enum {
#define OPTION(id, ...) OPTION_##id,
#include "cli/option_list.h"
#undef OPTION
    OPTION_COUNT,
} Option;

// A parsed command line.
typedef struct {
    Arena arena;                     // lasts as long as the command
    const char *given[OPTION_COUNT]; // NULL if the option is absent; "" if it is there and takes no argument
    double numbers[OPTION_COUNT];
    char **operands;
    size_t operand_count;
} Arguments;

typedef struct {
    const char *name, *operands, *summary;
    const char *output; // the help of -o; NULL if the command does not take it
    size_t min_operands, max_operands;
    const char *examples;
    // Returns the exit status, or COMMAND_FAILED.
    int (*perform)(Arguments *arguments, Error *error);
} Command;

// Each is defined in the file of its name.
extern const Command run_command, report_command, check_command, asm_command, new_command, doctor_command,
    rerun_command, export_command, ab_command, instruction_command;

// `values` starts with the command's name.
bool options_parse(const Command *command, int count, char **values, Arguments *arguments, Error *error);
// Whether the option takes this argument. `number` receives its value, if the option's argument is a number.
bool options_check(Option option, const char *argument, double *number, Error *error);
void options_print_help(const Command *command, FILE *stream);
double options_number(const Arguments *arguments, Option option, double otherwise);
// The options that shaped a run, as they could be typed again. Paths are left out, because they can hold a
// user's name.
const char *options_for_the_record(Arguments *arguments);
