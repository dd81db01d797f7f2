// x86-64: the pieces of the loops that time one instruction.
#include "arch/chains.h"

#include "base/text.h"

#include <Zydis/Zydis.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { RAX = 0, RCX = 1, RSP = 4 };

const bool arch_can_displace = true;
const int arch_quiet_counter = RCX;

static bool matches(const ListedInstruction *instruction, const char *pattern) {
    return text_match(NULL, instruction->text, pattern, NULL, 0);
}

static const char *general(int index, unsigned bytes) {
    // Zydis numbers ah, ch, dh and bh between bl and spl.
    ZydisRegisterClass class = bytes == 1   ? ZYDIS_REGCLASS_GPR8
                               : bytes == 2 ? ZYDIS_REGCLASS_GPR16
                               : bytes == 4 ? ZYDIS_REGCLASS_GPR32
                                            : ZYDIS_REGCLASS_GPR64;
    return ZydisRegisterGetString(
        ZydisRegisterEncode(class, (uint8_t)(index + (bytes == 1 && index >= 4 ? 4 : 0))));
}

static const char *vector(int index, unsigned bytes) {
    ZydisRegisterClass class = bytes == 64   ? ZYDIS_REGCLASS_ZMM
                               : bytes == 32 ? ZYDIS_REGCLASS_YMM
                                             : ZYDIS_REGCLASS_XMM;
    return ZydisRegisterGetString(ZydisRegisterEncode(class, (uint8_t)index));
}

bool arch_read_register(const char *word, RegisterKind *kind, int *index) {
    Register named;
    if (arch_find_register(word, 64, &named)) {
        *kind = REGISTER_GENERAL;
        *index = named.index;
        return true;
    }
    *kind = *word == 'k' ? REGISTER_MASK : *word == 'm' ? REGISTER_MMX : REGISTER_VECTOR;
    *index = (int)strtol(word + strcspn(word, "0123456789"), NULL, 10);
    return text_match(NULL, word, "^([xyz]?mm|k)[0-9]+$", NULL, 0);
}

const char *arch_respell_register(Arena *arena, const char *word, int index) {
    Register named;
    if (arch_find_register(word, 64, &named))
        return named.index == index ? word : general(index, named.bytes);
    return arena_format(arena, "%.*s%d", (int)strcspn(word, "0123456789"), word, index);
}

const char *arch_why_untimeable(const ListedInstruction *instruction) {
    const DecodedInstruction *decoded = &instruction->decoded;
    if (matches(instruction, "^(ud[012]|int[13o]?|icebp|xbegin|xend|xabort|sys[a-z]+|iret[wdq]?)( |$)"))
        return "it traps or changes the flow of control";
    for (const RegisterOperand *at = decoded->registers; at < decoded->registers + decoded->register_count;
         at++)
        if (at->kind == REGISTER_GENERAL && at->index == RSP && at->written)
            return "it changes the stack pointer";
    return NULL;
}

const char *arch_why_unsupported(const ListedInstruction *instruction) {
    if (matches(instruction, "^f") && !matches(instruction, "^femms"))
        return "x87 instructions work on a stack of registers";
    if (matches(instruction, "^(clzero|u?monitorx?|movdir64b|enqcmd)( |$)"))
        return "its address is implicit";
    if (matches(instruction, "^i?div ([re]?dx|ah)$"))
        return "its divisor is the upper half of its dividend, so the quotient cannot fit";
    if (matches(instruction, "^[es]s "))
        return "the assembler does not take its prefix in 64-bit code";
    if (matches(instruction, "\\b[fg]s:|^wr[fg]sbase"))
        return "the segments fs and gs belong to the runner";
    return NULL;
}

const char *arch_needed_flag(const ListedInstruction *instruction) {
    static const char *const flags[][2] = {{"lzcnt ", "abm"}, {"tzcnt ", "bmi1"}, {"cldemote ", "cldemote"}};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (text_starts(instruction->text, flags[i][0]))
            return flags[i][1];
    return NULL;
}

// With rbp or r13 as its base, lea has a displacement of zero, which can cost time and which GNU as would
// drop.
const char *arch_copy_prefix(const ListedInstruction *instruction) {
    return text_starts(instruction->text, "lea ") && text_ends(instruction->text, "+0x0]") ? "{disp8} " : "";
}

uint32_t arch_register_pool(const ListedInstruction *instruction, RegisterKind kind) {
    // An address in rbp, r12 or r13 takes a longer encoding, and for lea another latency.
    enum { GENERAL = 0x4fcf, WITHOUT_REX = 0xf, LOW_VECTORS = 0x3fff, MASKS = 0xfe, MMX = 0xff };
    const uint32_t high_vectors = 0xffff0000;
    if (kind == REGISTER_GENERAL) {
        if (instruction && matches(instruction, "\\b[abcd]h\\b"))
            return WITHOUT_REX;
        // These have a short form for rax, which some cores run differently.
        bool avoids_rax =
            instruction && matches(instruction, "^(xchg |(ad[cd]|and|cmp|x?or|s[bu]b|test) [a-z0-9]+,0x)");
        return GENERAL & ~((uint32_t)avoids_rax << RAX);
    }
    if (kind != REGISTER_VECTOR)
        return kind == REGISTER_MASK ? MASKS : kind == REGISTER_MMX ? MMX : 0;
    // With only low registers, the assembler would give some AVX-512 instructions their AVX encoding.
    if (instruction && matches(instruction, "mm(1[6-9]|[23][0-9])"))
        return high_vectors;
    return instruction && matches(instruction, "zmm|\\bk[0-7]") ? LOW_VECTORS | high_vectors : LOW_VECTORS;
}

// "v" beside an AVX instruction, since mixing those with SSE ones costs time.
static const char *prefix(const LoopWriter *writer) {
    return matches(writer->instruction, "^(\\{e?vex\\} )?v") ? "v" : "";
}

static void start_general(const LoopWriter *writer, const Operand *operand, bool keep_flags) {
    const char *whole = general(operand->index, 8), *low = general(operand->index, 4);
    int64_t pages = writer->instruction->decoded.displacement & -PAGE_OF_MEMORY;
    if (operand->start == HOLDS_ADDRESS) {
        buffer_format(writer->text, "lea %s, [rip + " MEMORY_BUFFER " + %d]\n", whole, PAGE_OF_MEMORY);
        if (pages)
            buffer_format(writer->text, "sub %s, %" PRId64 "\n", whole, pages);
    } else if (operand->start == HOLDS_DIVIDEND) {
        buffer_format(writer->text, "mov %s, 0x%" PRIx64 "\n", operand->bytes == 8 ? whole : low,
                      UINT64_MAX >> (65 - 8 * operand->bytes));
    } else if (operand->start == HOLDS_ZERO && !keep_flags) {
        buffer_format(writer->text, "xor %s, %s\n", low, low);
    } else {
        buffer_format(writer->text, "mov %s, %d\n", low,
                      operand->start == HOLDS_ZERO ? 0
                      : operand->high_byte         ? 0x101
                                                   : 1);
    }
}

// Zeros are loaded too, because on Ice Lake a register that an idiom has cleared is slow to read.
static void start_vector(const LoopWriter *writer, const Operand *operand) {
    const char *name = vector(operand->index, operand->bytes);
    if (operand->start == HOLDS_ALL_ONES)
        buffer_format(writer->text, "vpcmpeqd %s, %s, %s\n", name, name, name);
    else
        buffer_format(writer->text, "%smovups %s, [rip + %s]\n", prefix(writer), name,
                      operand->start == HOLDS_ZERO        ? ZERO_BUFFER
                      : operand->start == HOLDS_UPPER_ONE ? UPPER_ONE_BUFFER
                      : operand->start == HOLDS_FRACTION  ? FRACTION_BUFFER
                                                          : NEARLY_ONE_BUFFER);
}

void arch_emit_start(const LoopWriter *writer, const Operand *operand, bool keep_flags) {
    if (operand->kind == REGISTER_GENERAL)
        start_general(writer, operand, keep_flags);
    else if (operand->kind == REGISTER_VECTOR)
        start_vector(writer, operand);
    else if (operand->kind == REGISTER_MASK)
        buffer_format(writer->text, "kxnorq k%d, k0, k0\n", operand->index);
    else if (operand->kind == REGISTER_MMX)
        buffer_format(writer->text, "movq mm%d, [rip + " ZERO_BUFFER "]\n", operand->index);
    else if (operand->kind == OPERAND_FLAGS)
        buffer_format(writer->text, "xor %s, %s\n", general(writer->zero, 4), general(writer->zero, 4));
}

void arch_emit_self_pointer(const LoopWriter *writer, int base, unsigned bytes) {
    buffer_format(writer->text, "mov [%s%+" PRId64 "], %s\n", general(base, 8),
                  writer->instruction->decoded.displacement, general(base, bytes));
}

// A compare and a conditional move can only be timed together, so each is given half of the pair's time.
#define CARRY_REFERENCE "cmp r8, r9"
#define ZERO_REFERENCE "test r8, r9"

static Bridge from_flags(const LoopWriter *writer, const char *to) {
    uint32_t defined = writer->instruction->decoded.flags_defined;
    bool carry = defined & ZYDIS_CPUFLAG_CF, zero = defined & ZYDIS_CPUFLAG_ZF;
    const char *move = carry ? "cmovc" : zero ? "cmovz" : "cmovo";
    const char *reference = carry ? CARRY_REFERENCE : zero ? ZERO_REFERENCE : NULL;
    buffer_format(writer->text, "%s %s, %s\n", move, to, to);
    return (Bridge){move, reference, 0.5};
}

static Bridge to_general(const LoopWriter *writer, const Operand *from, int index) {
    const char *to = general(index, 8), *v = prefix(writer);
    if (from->kind == OPERAND_FLAGS)
        return from_flags(writer, to);
    if (from->kind == REGISTER_GENERAL) {
        for (int i = 0; i < 2; i++)
            buffer_format(writer->text, "xor %s, %s\n", to, general(from->index, 8));
        return (Bridge){"xor", "xor r8, r9", 2};
    }
    if (from->kind == REGISTER_MASK) {
        buffer_format(writer->text, "kmovw %s, k%d\n", general(index, 4), from->index);
        return (Bridge){.name = "kmovw"};
    }
    if (from->kind == REGISTER_MMX) {
        buffer_format(writer->text, "movq %s, mm%d\n", to, from->index);
        return (Bridge){.name = "movq"};
    }
    buffer_format(writer->text, "%smovq %s, xmm%d\n", v, to, from->index);
    return (Bridge){.name = *v ? "vmovq" : "movq"};
}

static Bridge from_general(const LoopWriter *writer, int index, const Operand *to) {
    const char *from = general(index, 8), *v = prefix(writer);
    if (to->kind == OPERAND_FLAGS) {
        buffer_format(writer->text, "cmp %s, %s\n", from, general(writer->zero, 8));
        return (Bridge){"cmp", CARRY_REFERENCE, 0.5};
    }
    if (to->kind == REGISTER_MASK) {
        buffer_format(writer->text, "kmovw k%d, %s\n", to->index, general(index, 4));
        return (Bridge){.name = "kmovw"};
    }
    if (to->kind == REGISTER_MMX) {
        buffer_format(writer->text, "movq mm%d, %s\n", to->index, from);
        return (Bridge){.name = "movq"};
    }
    buffer_format(writer->text, "%smovq xmm%d, %s\n", v, to->index, from);
    return (Bridge){.name = *v ? "vmovq" : "movq"};
}

Bridge arch_emit_bridge(const LoopWriter *writer, const Operand *from, const Operand *to) {
    if (to->kind == REGISTER_GENERAL)
        return to_general(writer, from, to->index);
    if (from->kind == REGISTER_GENERAL)
        return from_general(writer, from->index, to);
    if (from->kind == REGISTER_VECTOR && to->kind == REGISTER_VECTOR) {
        const char *v = prefix(writer);
        buffer_format(writer->text, "%spshufd xmm%d, xmm%d, 0xe4\n", v, to->index, from->index);
        return *v ? (Bridge){"vpshufd", "vpshufd xmm8, xmm9, 0xe4", 1}
                  : (Bridge){"pshufd", "pshufd xmm8, xmm9, 0xe4", 1};
    }
    if (from->kind == REGISTER_VECTOR && to->kind == REGISTER_MASK) {
        const char *name = vector(from->index, from->bytes);
        buffer_format(writer->text, "vptestnmd k%d, %s, %s\n", to->index, name, name);
        return (Bridge){.name = "vptestnmd"};
    }
    if (from->kind == REGISTER_MASK && to->kind == REGISTER_VECTOR) {
        buffer_format(writer->text, "vpmovm2d %s, k%d\n", vector(to->index, to->bytes), from->index);
        return (Bridge){.name = "vpmovm2d"};
    }
    return (Bridge){0};
}

void arch_emit_quiet_loop_end(Buffer *text) {
    buffer_text(text, "lea rcx, [rcx - 1]\njrcxz 2f\njmp 1b\n2:\n");
}
