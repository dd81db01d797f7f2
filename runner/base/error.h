// An error on its way up to the command line, which alone prints it.
#pragma once

#include <stdbool.h>

typedef struct {
    bool bad_input; // the user's script or command is at fault, not a file or the machine
    char message[2048];
} Error;

void error_describe(Error *error, bool bad_input, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// Puts context in front of the message.
void error_prepend(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bool error_result(void) {
    return false;
}

// All three are false, for `return FAIL(...)`.
#define FAIL(error, ...) (error_describe((error), false, __VA_ARGS__), error_result())
#define REFUSE(error, ...) (error_describe((error), true, __VA_ARGS__), error_result())
#define WITHIN(error, ...) (error_prepend((error), __VA_ARGS__), error_result())

// Where lower layers send what the user should hear although work goes on.
typedef struct {
    void (*warn)(void *context, const char *message);
    void *context;
} Warnings;

void warnings_add(const Warnings *warnings, const char *format, ...) __attribute__((format(printf, 2, 3)));
