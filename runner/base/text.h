// Small questions about strings.
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

bool text_equal(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
// Whether `word` is one of the space-separated `words`.
bool text_among(const char *word, const char *words);
// Cuts white space from both ends, in place.
char *text_trim(char *text);
// Each is true only if the whole text is a finite number of its kind.
bool text_to_integer(const char *text, int64_t *value);
bool text_to_number(const char *text, double *value);
// Splits at white space; quotes keep a word together. The list ends with NULL.
const char **text_words(Arena *arena, const char *text, size_t *count);
// The text as one word of a shell command.
const char *text_shell_quoted(Arena *arena, const char *text);
// Whether the text matches a POSIX extended expression, which must be a string literal.
// Case is ignored. `groups` receives that many parenthesised parts, "" for one that took no part.
bool text_match(Arena *arena, const char *text, const char *pattern, const char **groups, size_t group_count);

// How many bytes at the start are well-formed UTF-8.
size_t text_utf8_length(const char *text, size_t length);
// Names a character of the text that word processors and web pages put in place of ASCII; else NULL.
const char *text_lookalike(const char *text);

// Finds the candidate that a mistyped word most resembles.
typedef struct {
    const char *word, *nearest;
    size_t distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *candidate);
