// Pairs an instruction's inputs with its outputs, and tells which pairs can be made into a chain.
#include "instruction/paths.h"

#include "base/text.h"

#include <strings.h>

static bool is_output(const InstructionForm *form, const Operand *operand) {
    return operand->written && !form_clears_mask(form, operand);
}

// Memory that is only read cannot be part of a chain, and flags that are only merged are not worth a row.
static bool is_input(const Operand *operand) {
    return operand->read && (operand->kind != OPERAND_MEMORY || operand->written) &&
           !(operand->kind == OPERAND_FLAGS && operand->merged);
}

static bool uses_quiet_counter(const InstructionForm *form) {
    for (const Operand *operand = form->operands; operand < form->operands + form->operand_count; operand++)
        if (operand->kind == REGISTER_GENERAL && operand->fixed && operand->index == arch_quiet_counter)
            return true;
    return false;
}

static const char *why_impossible(const InstructionForm *form, const Operand *from, const Operand *to) {
    bool accesses_memory = form_find(form, OPERAND_MEMORY) != NO_OPERAND;
    if (from != to && (to->kind == OPERAND_MEMORY || from->kind == OPERAND_MEMORY))
        return "no chain: what is stored can only be timed together with a load";
    if (from->start == HOLDS_ALL_ONES && accesses_memory)
        return "no chain: it would change the mask, and so which lanes are accessed";
    if (from != to && to->high_byte)
        return "no chain: reading a high byte takes a time of its own";
    if (to->kind == OPERAND_FLAGS && !form->listed.decoded.flags_defined)
        return "no chain: it leaves the flags undefined";
    if (from == to && to->kind == OPERAND_FLAGS && uses_quiet_counter(form))
        return "no chain: it uses the register that counts a loop without changing the flags";
    return NULL;
}

static LatencyPath path_between(const InstructionForm *form, int from, int to) {
    if (to == NO_OPERAND)
        return (LatencyPath){NO_OPERAND, to, "no chain: it has no output"};
    if (from == NO_OPERAND)
        return (LatencyPath){from, to, "no chain: it has no input"};
    return (LatencyPath){from, to, why_impossible(form, &form->operands[from], &form->operands[to])};
}

// The lower the rank, the sooner an input is listed.
static int rank_of(const InstructionForm *form, const Operand *input) {
    int memory = form_find(form, OPERAND_MEMORY);
    if (input->kind == OPERAND_MEMORY)
        return 0;
    if (memory != NO_OPERAND && form->operands[memory].written)
        return 1;
    return input->merged ? 2 : input->kind == REGISTER_MASK && input != form->operands ? 1 : 0;
}

// Memory stands for the outputs of a store, and the flags for those of a compare.
static void add_paths_from(Arena *arena, const InstructionForm *form, int from, LatencyPath **paths,
                           size_t *count) {
    int kind = form->operands[from].kind, memory = form_find(form, OPERAND_MEMORY),
        flags = form_find(form, OPERAND_FLAGS);
    size_t before = *count;
    for (int to = 0; kind != OPERAND_MEMORY && to < form->operand_count; to++)
        if (form->operands[to].kind < REGISTER_KIND_COUNT && is_output(form, &form->operands[to]))
            *PUSH(arena, *paths, *count) = path_between(form, from, to);
    if (*count == before && memory != NO_OPERAND && form->operands[memory].written)
        *PUSH(arena, *paths, *count) = path_between(form, from, memory);
    if ((*count == before || from == flags) && flags != NO_OPERAND && form->operands[flags].written)
        *PUSH(arena, *paths, *count) = path_between(form, from, flags);
}

static int first_output(const InstructionForm *form) {
    for (int i = 0; i < form->operand_count; i++)
        if (is_output(form, &form->operands[i]))
            return i;
    return NO_OPERAND;
}

LatencyPath *paths_list(Arena *arena, const InstructionForm *form, size_t *count) {
    enum { RANKS = 3 };
    LatencyPath *paths = NULL;
    *count = 0;
    for (int rank = 0; rank < RANKS; rank++)
        for (int from = 0; from < form->operand_count; from++)
            if (is_input(&form->operands[from]) && rank_of(form, &form->operands[from]) == rank)
                add_paths_from(arena, form, from, &paths, count);
    if (!*count)
        *PUSH(arena, paths, *count) = path_between(form, NO_OPERAND, first_output(form));
    return paths;
}

// A register may be called by any of its parts, and one of an address with or without its brackets.
static bool is_called(Arena *arena, const Operand *operand, const char *name) {
    RegisterKind kind;
    int index;
    name += *name == '%';
    return strcasecmp(operand->name, name) == 0 ||
           (arch_read_register(name, &kind, &index) && operand->kind == (int)kind &&
            operand->index == index) ||
           strcasecmp(operand->name, arena_format(arena, "[%s]", name)) == 0;
}

// `found` is NO_OPERAND if the kernel leaves the choice open.
static bool find_named(Arena *arena, const InstructionForm *form, const Kernel *kernel, bool input,
                       int *found, Error *error) {
    const char *name = input ? kernel->from : kernel->to, *known = "";
    *found = NO_OPERAND;
    for (int i = 0; name && i < form->operand_count; i++) {
        const Operand *operand = &form->operands[i];
        if (input ? !is_input(operand) : !is_output(form, operand))
            continue;
        known = arena_format(arena, "%s%s%s", known, *known ? ", " : "", operand->name);
        if (text_equal(operand->name, name) || (*found == NO_OPERAND && is_called(arena, operand, name)))
            *found = i;
    }
    return !name || *found != NO_OPERAND ||
           REFUSE_KERNEL(kernel, NULL, error, "`%s` is \"%s\", but the instruction's %s are: %s",
                         input ? "from" : "to", name, input ? "inputs" : "outputs", *known ? known : "none");
}

bool paths_choose(Arena *arena, const InstructionForm *form, const Kernel *kernel, LatencyPath *path,
                  Error *error) {
    int from, to;
    size_t count;
    if (!find_named(arena, form, kernel, true, &from, error) ||
        !find_named(arena, form, kernel, false, &to, error))
        return false;
    const LatencyPath *paths = paths_list(arena, form, &count);
    for (size_t i = 0; i < count; i++) {
        *path = paths[i];
        if ((from == NO_OPERAND || path->from == from) && (to == NO_OPERAND || path->to == to))
            return true;
    }
    *path = path_between(form, from == NO_OPERAND ? paths->from : from, to == NO_OPERAND ? paths->to : to);
    return true;
}
