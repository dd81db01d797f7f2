// The self-test's first step: how fast each form of blocker runs alone, and so how many ports each kind has.
#pragma once

#include "ports/structure.h"
#include "ports/trials.h"

#define NO_FORM SIZE_MAX

typedef struct {
    double measured;     // µops a cycle; NAN if it could not be run
    double whole;        // the whole number that this is close to, or 0
    double closing;      // the fewest µops that the empty loop read under it
    const char *problem; // why it could not be run
} FormWidth;

typedef struct {
    FormWidth forms[MAX_BLOCKER_FORMS];
    double stretch; // as in CoreStructure
} FormWidths;

bool widths_measure(Trials *trials, const ProbedLoop *empty, const Blockers *blockers, FormWidths *widths,
                    Error *error);
// Chooses the form that defines a kind of port, and sets the kind's width, or else its reason. Blockers that
// run as fast as the core issues, which is `slots` a cycle, show nothing about ports.
size_t widths_define(Arena *arena, const FormWidths *widths, UnitKind kind, double slots, KindPorts *ports);
