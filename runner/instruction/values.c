// Chooses the values of an instruction's operands.
//
// Vectors hold zeros, which sums, products and conversions leave as they are. Divisions and roots need other
// numbers. They get one with many bits, and as a divisor the largest number below 1: dividing by that changes
// only the last bit, and it is its own square root.
#include "instruction/values.h"

#include "base/text.h"

#include <string.h>

static bool matches(const InstructionForm *form, const char *pattern) {
    return text_match(NULL, form->listed.text, pattern, NULL, 0);
}

static bool is_value(const Operand *operand) {
    return operand->role == ROLE_VALUE && operand->kind != OPERAND_FLAGS && operand->kind != REGISTER_MASK;
}

static void choose_fractions(InstructionForm *form) {
    bool first = true;
    for (Operand *operand = form->operands; operand < form->operands + form->operand_count; operand++) {
        if (!is_value(operand))
            continue;
        bool is_source = operand->read && !operand->merged;
        operand->start = first && is_source ? HOLDS_FRACTION : HOLDS_NEARLY_ONE;
        first &= !is_source;
    }
    form->values = "the operands are between 0.7 and 1, and others may take another time";
}

// x86 divides rdx and rax by its operand, and Arm its first input by its second.
static void choose_integer_division(InstructionForm *form) {
    Operand *dividend = NULL, *divisor = NULL;
    bool implicit = matches(form, "^i?div ");
    for (Operand *operand = form->operands; operand < form->operands + form->operand_count; operand++) {
        if (!is_value(operand) || !operand->read)
            continue;
        if (!dividend && (!implicit || (operand->kind == REGISTER_GENERAL && operand->index == 0)))
            dividend = operand;
        else if (implicit && operand->written)
            operand->start = HOLDS_ZERO;
        else
            divisor = operand;
    }
    if (!dividend || !divisor) {
        form->values = "the operands are 1, and others may take another time";
        return;
    }
    dividend->start = HOLDS_DIVIDEND;
    dividend->bytes = divisor->bytes;
    divisor->start = HOLDS_DIVISOR;
    form->values = "it divides the largest positive number by 1, and other operands may take another time";
}

// AVX takes the mask of a gather or of a masked move from a vector: the second one that it names.
static void choose_vector_mask(InstructionForm *form) {
    bool is_store = form->listed.decoded.stores;
    for (int i = 0, seen = 0; i < form->operand_count; i++)
        if (form->operands[i].kind == REGISTER_VECTOR && is_value(&form->operands[i]) &&
            seen++ == (is_store ? 0 : 1))
            form->operands[i].start = HOLDS_ALL_ONES;
}

// A scalar instruction copies the upper part of one input to its result. Zen does not wait for that input if
// the part is zero, which would hide the dependency.
static void choose_upper_ones(InstructionForm *form) {
    for (Operand *operand = form->operands; operand < form->operands + form->operand_count; operand++)
        if (operand->kind == REGISTER_VECTOR && operand->read)
            operand->start = HOLDS_UPPER_ONE;
}

void values_choose(InstructionForm *form) {
    for (Operand *operand = form->operands; operand < form->operands + form->operand_count; operand++) {
        if (operand->role == ROLE_BASE)
            operand->start = HOLDS_ADDRESS;
        else if (operand->kind == REGISTER_MASK)
            operand->start = HOLDS_ALL_ONES;
        else if (operand->kind == REGISTER_GENERAL && operand->role == ROLE_VALUE)
            operand->start = HOLDS_ONE;
        if (operand->kind == REGISTER_VECTOR && operand->role == ROLE_INDEX)
            form->values = "every lane has the same address";
    }
    if (matches(form, "^[isu]?div "))
        choose_integer_division(form);
    else if (matches(form, "^(v?|f)(div|r?sqrt|rcp|recp)"))
        choose_fractions(form);
    else if (matches(form, "^v?([^pv][a-z0-9]*s[sdh]|movlp[sd]|cvtpi2ps) xmm"))
        choose_upper_ones(form);
    else if (matches(form, "^vp?(gather|maskmov)"))
        choose_vector_mask(form);
    else if (matches(form, "^(v?movnt|clflush|clwb|prefetch|prfu?m|stnp)"))
        form->values = "every copy has the same address, and others may take another time";
    else if (matches(form, "^(pdep|pext) "))
        form->values = "the operands are 1, and on some cores a mask with more bits takes longer";
}

static Data filled(const char *name, uint64_t size, StartValue value, unsigned float_bits) {
    // These are little-endian numbers of 16, 32 and 64 bits.
    static const char *const fractions[] = {"\xbf\x39", "\x51\xe1\x37\x3f",
                                            "\xa5\x5d\x51\x2c\x2a\xfc\xe6\x3f"};
    static const char *const nearly_ones[] = {"\xff\x3b", "\xff\xff\x7f\x3f",
                                              "\xff\xff\xff\xff\xff\xff\xef\x3f"};
    static const char one[8] = {1}, upper_one[16] = {[14] = '\xf0', '\x3f'};
    Data data = {.name = name, .size = size, .align = PAGE_OF_MEMORY};
    if (value == HOLDS_ZERO)
        return data;
    size_t width = float_bits == 16 ? 0 : float_bits == 64 ? 2 : 1;
    data.fill = FILL_BYTES;
    if (value == HOLDS_FRACTION || value == HOLDS_NEARLY_ONE) {
        data.pattern = value == HOLDS_FRACTION ? fractions[width] : nearly_ones[width];
        data.pattern_bytes = 2U << width;
    } else {
        data.pattern = value == HOLDS_UPPER_ONE ? upper_one : one;
        data.pattern_bytes = value == HOLDS_UPPER_ONE ? sizeof upper_one : sizeof one;
    }
    return data;
}

void values_add_buffers(Arena *arena, const InstructionForm *form, Kernel *kernel) {
    enum { VECTOR_BYTES = 64, MEMORY_BYTES = 3 * PAGE_OF_MEMORY };
    static const struct {
        const char *name;
        StartValue value;
    } vectors[] = {{ZERO_BUFFER, HOLDS_ZERO},
                   {UPPER_ONE_BUFFER, HOLDS_UPPER_ONE},
                   {FRACTION_BUFFER, HOLDS_FRACTION},
                   {NEARLY_ONE_BUFFER, HOLDS_NEARLY_ONE}};
    unsigned float_bits = 0;
    kernel->data = NULL;
    kernel->data_count = 0;
    for (const Operand *operand = form->operands; operand < form->operands + form->operand_count; operand++) {
        float_bits = float_bits ? float_bits : operand->float_bits;
        if (operand->kind != OPERAND_MEMORY)
            continue;
        Data memory = filled(MEMORY_BUFFER, MEMORY_BYTES, operand->start, float_bits);
        if (operand->start == HOLDS_DIVISOR)
            memory.pattern_bytes = operand->bytes;
        *PUSH(arena, kernel->data, kernel->data_count) = memory;
    }
    const char *setup = kernel->parts[PART_SETUP] ? kernel->parts[PART_SETUP] : "";
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        if (strstr(setup, vectors[i].name) || strstr(kernel->parts[PART_LOOP], vectors[i].name))
            *PUSH(arena, kernel->data, kernel->data_count) =
                filled(vectors[i].name, VECTOR_BYTES, vectors[i].value, float_bits);
}
