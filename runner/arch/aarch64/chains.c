// AArch64: the pieces of the loops that time one instruction.
#include "arch/chains.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

const bool arch_can_displace = false;
const int arch_quiet_counter = 28;

static bool matches(const ListedInstruction *instruction, const char *pattern) {
    return text_match(NULL, instruction->text, pattern, NULL, 0);
}

bool arch_read_register(const char *word, RegisterKind *kind, int *index) {
    bool stack = text_equal(word, "sp");
    *kind = stack || *word == 'x' || *word == 'w' ? REGISTER_GENERAL : REGISTER_VECTOR;
    *index = stack ? arch.stack_register : (int)strtol(word + 1, NULL, 10);
    return stack || text_match(NULL, word, "^[xwvqdshb][0-9]+$", NULL, 0);
}

const char *arch_respell_register(Arena *arena, const char *word, int index) {
    return arena_format(arena, "%c%d", text_equal(word, "sp") ? 'x' : *word, index);
}

const char *arch_why_untimeable(const ListedInstruction *instruction) {
    const DecodedInstruction *decoded = &instruction->decoded;
    if (matches(instruction, "^(brk|hlt|udf|bl?ra[ab]z?)( |$)"))
        return "it traps or changes the flow of control";
    for (const RegisterOperand *at = decoded->registers; at < decoded->registers + decoded->register_count;
         at++)
        if (at->kind == REGISTER_GENERAL && at->index == arch.stack_register && at->written)
            return "it changes the stack pointer";
    return NULL;
}

const char *arch_why_unsupported(const ListedInstruction *instruction) {
    if (matches(instruction, ", 0x"))
        return "its address is relative to the instruction";
    if (matches(instruction, "^(msr|sys|[di]c) "))
        return "it changes the state of the system";
    return NULL;
}

const char *arch_needed_flag(const ListedInstruction *instruction) {
    (void)instruction;
    return NULL;
}

const char *arch_copy_prefix(const ListedInstruction *instruction) {
    (void)instruction;
    return "";
}

uint32_t arch_register_pool(const ListedInstruction *instruction, RegisterKind kind) {
    const uint32_t general = 0x00ffffff, vectors = 0xffff3fff, low_vectors = 0x3fff;
    if (kind == REGISTER_GENERAL)
        return general;
    // A 16-bit element can be chosen only from the first 16 registers.
    return kind != REGISTER_VECTOR                          ? 0
           : instruction && matches(instruction, "\\.h\\[") ? low_vectors
                                                            : vectors;
}

static void start_general(const LoopWriter *writer, const Operand *operand) {
    int index = operand->index;
    int64_t above = PAGE_OF_MEMORY - (writer->instruction->decoded.displacement & -PAGE_OF_MEMORY);
    if (operand->start == HOLDS_ADDRESS)
        buffer_format(writer->text, "adrp x%d, " MEMORY_BUFFER "\n%s x%d, x%d, %lld\n", index,
                      above < 0 ? "sub" : "add", index, index, llabs(above));
    else if (operand->start == HOLDS_DIVIDEND)
        buffer_format(writer->text, "mov x%d, 0x%" PRIx64 "\n", index,
                      UINT64_MAX >> (65 - 8 * operand->bytes));
    else
        buffer_format(writer->text, "mov x%d, %d\n", index, operand->start != HOLDS_ZERO);
}

void arch_emit_start(const LoopWriter *writer, const Operand *operand, bool keep_flags) {
    (void)keep_flags;
    if (operand->kind == REGISTER_GENERAL)
        start_general(writer, operand);
    else if (operand->kind == OPERAND_FLAGS)
        buffer_text(writer->text, "cmp xzr, xzr\n");
    else if (operand->kind == REGISTER_VECTOR && operand->start == HOLDS_ZERO)
        buffer_format(writer->text, "movi v%d.2d, 0\n", operand->index);
    else if (operand->kind == REGISTER_VECTOR)
        buffer_format(writer->text, "adrp x%d, %s\nldr q%d, [x%d]\n", writer->scratch,
                      operand->start == HOLDS_FRACTION ? FRACTION_BUFFER : NEARLY_ONE_BUFFER, operand->index,
                      writer->scratch);
}

void arch_emit_self_pointer(const LoopWriter *writer, int base, unsigned bytes) {
    buffer_format(writer->text, "str %c%d, [x%d, %" PRId64 "]\n", bytes == 4 ? 'w' : 'x', base, base,
                  writer->instruction->decoded.displacement);
}

// A compare and a conditional select can only be timed together, so each is given half of the pair's time.
#define FLAGS_REFERENCE "cmp x8, x9"

Bridge arch_emit_bridge(const LoopWriter *writer, const Operand *from, const Operand *to) {
    Buffer *text = writer->text;
    int source = from->index, target = to->index;
    if (from->kind == REGISTER_GENERAL && to->kind == REGISTER_GENERAL) {
        for (int i = 0; i < 2; i++)
            buffer_format(text, "eor x%d, x%d, x%d\n", target, target, source);
        return (Bridge){"eor", "eor x8, x9, x10", 2};
    }
    if (from->kind == OPERAND_FLAGS && to->kind == REGISTER_GENERAL) {
        buffer_format(text, "csel x%d, x%d, x%d, cs\n", target, target, target);
        return (Bridge){"csel", FLAGS_REFERENCE, 0.5};
    }
    if (from->kind == REGISTER_GENERAL && to->kind == OPERAND_FLAGS) {
        buffer_format(text, "cmp x%d, x%d\n", source, writer->zero);
        return (Bridge){"cmp", FLAGS_REFERENCE, 0.5};
    }
    if (from->kind == OPERAND_FLAGS || to->kind == OPERAND_FLAGS)
        return (Bridge){0};
    if (from->kind == to->kind) {
        buffer_format(text, "rev64 v%d.4s, v%d.4s\n", target, source);
        return (Bridge){"rev64", "rev64 v8.4s, v9.4s", 1};
    }
    buffer_format(text, to->kind == REGISTER_GENERAL ? "fmov x%d, d%d\n" : "fmov d%d, x%d\n", target, source);
    return (Bridge){.name = "fmov"};
}

void arch_emit_quiet_loop_end(Buffer *text) {
    buffer_text(text, "sub x28, x28, 1\ncbnz x28, 1b\n");
}
