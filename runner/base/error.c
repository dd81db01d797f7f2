// Errors and warnings.
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_describe(Error *error, bool bad_input, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Error described = {.bad_input = bad_input}; // an argument may be the old message
    vsnprintf(described.message, sizeof described.message, format, arguments);
    va_end(arguments);
    *error = described;
}

void error_prepend(Error *error, const char *format, ...) {
    char context[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    error_describe(error, error->bad_input, "%s%s", context, error->message);
}

void warnings_add(const Warnings *warnings, const char *format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    warnings->warn(warnings->context, message);
}
