// 64-bit hashes (FNV-1a), and a map keyed by them. They tell accidents apart, not forgeries.
#pragma once

#include "base/arena.h"

#include <stdint.h>

#define HASH_START UINT64_C(0xcbf29ce484222325)

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length);
// NULL hashes differently from "".
uint64_t hash_text(uint64_t hash, const char *text);
uint64_t hash_number(uint64_t hash, uint64_t number);
// Sixteen hex digits. The first is always `c`, so that no spreadsheet takes them for a number.
const char *hash_name(Arena *arena, uint64_t hash);

typedef struct {
    struct MapEntry *entries;
    size_t count, capacity;
} Map;

// The value's place, holding NULL if the key is new. Valid until the next call.
void **map_slot(Arena *arena, Map *map, uint64_t key);
void *map_get(const Map *map, uint64_t key);
