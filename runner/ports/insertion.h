// Makes a program that runs a copy of a loop, with blockers between its instructions. The original code stays
// where it is, so every address that the kernel takes or has in its data is still right.
#pragma once

#include "ports/blockers.h"

// A number of blockers of one form.
typedef struct {
    size_t form;  // its index in arch_blocker_forms
    double count; // of µops in a trip
} BlockerShare;

// What to insert. The second share, if it has a count, is spread evenly among the first.
typedef struct {
    BlockerShare shares[2];
    unsigned placement; // 0 spreads the blockers evenly over the path; others seed an uneven spread
} Insertion;

// Why blockers of this form cannot go into the loop, or NULL.
const char *insertion_obstacle(const ProbedLoop *loop, const Blockers *blockers, size_t form);
// Whether live flags would keep blockers of this form out of a long stretch of the loop.
bool insertion_is_uneven(const ProbedLoop *loop, const Blockers *blockers, size_t form);
// An iteration of the new program is a unit of the kernel's count. The shares' counts are changed to what a
// trip really runs. Returns why there is no program, or NULL.
const char *insertion_build(Arena *arena, const ProbedLoop *loop, const Blockers *blockers,
                            Insertion *insertion, Program *program);
