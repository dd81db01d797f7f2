// How the CSV writer and the CSV reader arrive at the same checksum. A row's hash is made from the sum of its
// cells' hashes, and the file's is the sum of its rows', so order does not matter. This is part of the
// folder's format.
#pragma once

#include "base/hash.h"
#include "base/random.h"
#include "store/csv.h"

#include <stdlib.h>
#include <string.h>

// Text that starts with one of these gets an apostrophe before it, so that no spreadsheet runs it.
#define FORMULA_STARTS "=+-@\t\r'"

// Spreads a hash over all 64 bits, so that sums of similar hashes do not collide.
static inline uint64_t checksum_mix(uint64_t hash) {
    return random_next(&(Random){hash});
}

// The functions below take a column as this hash of its name.
static inline uint64_t checksum_column(const char *name) {
    return hash_text(HASH_START, name);
}

static inline uint64_t checksum_number(uint64_t column, double number) {
    return checksum_mix(hash_bytes(column, &number, sizeof number));
}

// Most cells are a few digits, which need none of the generality of strtod and strtoll.
static inline bool parse_digits(const char *cell, uint64_t *value) {
    enum { EXACT_DIGITS = 15 }; // a double holds any number of so many
    size_t length = 0;
    for (*value = 0; length < EXACT_DIGITS && cell[length] >= '0' && cell[length] <= '9'; length++)
        *value = *value * 10 + (uint64_t)(cell[length] - '0');
    return length && !cell[length];
}

// A number is hashed by its value, and a boolean in lower case, because spreadsheets respell both.
static inline uint64_t checksum_cell(uint64_t column, const char *cell) {
    if (!*cell)
        return 0;
    uint64_t whole;
    if (parse_digits(cell, &whole))
        return checksum_number(column, (double)whole);
    char *end = (char *)cell;
    double number = strchr("-.0123456789", *cell) ? strtod(cell, &end) : 0;
    if (!*end)
        return checksum_number(column, number);
    if (strcmp(cell, "TRUE") == 0 || strcmp(cell, "True") == 0)
        cell = "true";
    else if (strcmp(cell, "FALSE") == 0 || strcmp(cell, "False") == 0)
        cell = "false";
    return checksum_mix(hash_text(column, cell));
}

static inline void checksum_add_row(FileChecksum *checksum, uint64_t sum_of_cells) {
    checksum->rows++;
    checksum->hash += checksum_mix(sum_of_cells);
}
