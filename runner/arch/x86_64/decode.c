// x86: what an instruction reads and writes, from Zydis.
#include "arch/decode.h"

#include "base/text.h"

#include <Zydis/Zydis.h>
#include <stdio.h>

enum {
    STATUS_FLAGS = ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF | ZYDIS_CPUFLAG_ZF |
                   ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF
};

const RegisterSet arch_unnamed_registers = 0xf; // rax, rcx, rdx and rbx

static RegisterKind kind_of(ZydisRegisterClass class) {
    switch (class) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return REGISTER_GENERAL;
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return REGISTER_VECTOR;
    case ZYDIS_REGCLASS_MASK:
        return REGISTER_MASK;
    case ZYDIS_REGCLASS_MMX:
        return REGISTER_MMX;
    default:
        return REGISTER_OTHER;
    }
}

static void add_register(DecodedInstruction *decoded, ZydisRegister name, RegisterOperand use) {
    ZydisRegisterClass class = ZydisRegisterGetClass(name);
    if (name == ZYDIS_REGISTER_NONE || class == ZYDIS_REGCLASS_FLAGS || class == ZYDIS_REGCLASS_IP ||
        decoded->register_count == MAX_REGISTER_OPERANDS)
        return;
    use.kind = kind_of(class);
    use.bytes = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name) / 8U;
    use.high_byte = name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
    snprintf(use.name, sizeof use.name, "%s", ZydisRegisterGetString(name));
    if (use.kind == REGISTER_GENERAL)
        name = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    use.index = use.kind == REGISTER_OTHER ? 0 : (uint8_t)ZydisRegisterGetId(name);
    decoded->registers[decoded->register_count++] = use;
}

static unsigned float_bits(const ZydisDecodedOperand *operand) {
    bool is_float = operand->element_type == ZYDIS_ELEMENT_TYPE_FLOAT16 ||
                    operand->element_type == ZYDIS_ELEMENT_TYPE_FLOAT32 ||
                    operand->element_type == ZYDIS_ELEMENT_TYPE_FLOAT64;
    return is_float ? operand->element_size : 0;
}

// Whether a register that is written keeps some of its old bits. Zydis does not say that bsf and bsr leave
// their destination alone when the source is zero.
static bool keeps_bits(const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *operand) {
    ZydisRegisterClass class = ZydisRegisterGetClass(operand->reg.value);
    bool part_of_xmm = class == ZYDIS_REGCLASS_XMM && operand->size < 128 &&
                       instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    return operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE || class == ZYDIS_REGCLASS_GPR8 ||
           class == ZYDIS_REGCLASS_GPR16 || part_of_xmm || instruction->mnemonic == ZYDIS_MNEMONIC_BSF ||
           instruction->mnemonic == ZYDIS_MNEMONIC_BSR;
}

// Zydis lists the destination of these as read, though they only keep its upper part.
static bool only_merges(const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *operand) {
    return instruction->meta.category == ZYDIS_CATEGORY_CONVERT &&
           ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_XMM && operand->size < 128;
}

// Some instructions have a short form for rax, and another form for any register.
static bool is_fixed(const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *operand) {
    bool has_long_form = instruction->meta.category == ZYDIS_CATEGORY_BINARY ||
                         instruction->meta.category == ZYDIS_CATEGORY_LOGICAL ||
                         instruction->mnemonic == ZYDIS_MNEMONIC_XCHG;
    return operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN ||
           (operand->visibility == ZYDIS_OPERAND_VISIBILITY_IMPLICIT && !has_long_form);
}

static void add_value(DecodedInstruction *decoded, const ZydisDecodedInstruction *instruction,
                      const ZydisDecodedOperand *operand) {
    if (operand->encoding == ZYDIS_OPERAND_ENCODING_MASK && operand->reg.value == ZYDIS_REGISTER_K0)
        return; // as a write mask, k0 means that there is none
    bool read = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
         written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    bool merged = written && (read ? only_merges(instruction, operand) : keeps_bits(instruction, operand));
    add_register(decoded, operand->reg.value,
                 (RegisterOperand){.read = read || merged,
                                   .written = written,
                                   .merged = merged,
                                   .fixed = is_fixed(instruction, operand),
                                   .float_bits = float_bits(operand)});
}

static void add_memory(DecodedInstruction *decoded, const ZydisDecodedInstruction *instruction,
                       const ZydisDecodedOperand *operand) {
    bool fixed = operand->visibility != ZYDIS_OPERAND_VISIBILITY_EXPLICIT;
    add_register(decoded, operand->mem.base,
                 (RegisterOperand){.role = ROLE_BASE, .read = true, .fixed = fixed});
    add_register(decoded, operand->mem.index,
                 (RegisterOperand){.role = ROLE_INDEX, .read = true, .fixed = fixed});
    decoded->loads += (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
    decoded->stores += (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    decoded->many_accesses |= operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB || operand->size > 512;
    if (ZydisRegisterGetClass(operand->mem.base) == ZYDIS_REGCLASS_IP)
        decoded->relative_at = instruction->raw.disp.offset;
    if (decoded->has_address)
        return;
    decoded->has_address = true;
    decoded->memory_bytes = operand->size / 8U;
    decoded->memory_float_bits = float_bits(operand);
    decoded->scale = operand->mem.scale;
    decoded->displacement = operand->mem.disp.value;
}

// A shift or rotate changes no flag if its count is zero, which a count in cl may be.
static bool may_keep_flags(const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *operands) {
    bool shifts = instruction->meta.category == ZYDIS_CATEGORY_SHIFT ||
                  instruction->meta.category == ZYDIS_CATEGORY_ROTATE;
    for (const ZydisDecodedOperand *at = operands; at < operands + instruction->operand_count; at++) {
        if (at->type == ZYDIS_OPERAND_TYPE_REGISTER && at->actions & ZYDIS_OPERAND_ACTION_CONDWRITE &&
            ZydisRegisterGetClass(at->reg.value) == ZYDIS_REGCLASS_FLAGS)
            return true;
        if (shifts && at->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
            !(at->imm.value.u & (instruction->operand_width == 64 ? 63 : 31)))
            return true;
        if (shifts && at > operands && at->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            at->reg.value == ZYDIS_REGISTER_CL)
            return true;
    }
    return false;
}

static void add_flags(DecodedInstruction *decoded, const ZydisDecodedInstruction *instruction,
                      const ZydisDecodedOperand *operands) {
    const ZydisAccessedFlags *flags = instruction->cpu_flags;
    if (!flags)
        return;
    uint32_t changed = (flags->modified | flags->set_0 | flags->set_1 | flags->undefined) & STATUS_FLAGS;
    decoded->flags_read = flags->tested & STATUS_FLAGS;
    decoded->flags_written = may_keep_flags(instruction, operands) ? 0 : changed;
    decoded->changes_flags = changed != 0;
    decoded->flags_defined = flags->modified & STATUS_FLAGS;
}

// Adds what Zydis leaves out, which is mostly what Linux's system calls read.
static void add_unlisted(DecodedInstruction *decoded, const ZydisDecodedInstruction *instruction) {
    static const struct {
        ZydisMnemonic mnemonic;
        ZydisRegister read[7], changed;
    } unlisted[] = {
        {ZYDIS_MNEMONIC_SYSCALL,
         {ZYDIS_REGISTER_RDI, ZYDIS_REGISTER_RSI, ZYDIS_REGISTER_RDX, ZYDIS_REGISTER_R10, ZYDIS_REGISTER_R8,
          ZYDIS_REGISTER_R9},
         ZYDIS_REGISTER_RAX},
        {ZYDIS_MNEMONIC_INT,
         {ZYDIS_REGISTER_EBX, ZYDIS_REGISTER_ECX, ZYDIS_REGISTER_EDX, ZYDIS_REGISTER_ESI, ZYDIS_REGISTER_EDI,
          ZYDIS_REGISTER_EBP},
         ZYDIS_REGISTER_EAX},
        {ZYDIS_MNEMONIC_MWAITX, {ZYDIS_REGISTER_EBX}, ZYDIS_REGISTER_NONE},
    };
    ZydisMnemonic mnemonic =
        instruction->mnemonic == ZYDIS_MNEMONIC_SYSENTER ? ZYDIS_MNEMONIC_INT : instruction->mnemonic;
    const RegisterOperand changed = {.read = true, .written = true, .fixed = true};
    for (size_t i = 0; i < COUNT_OF(unlisted); i++) {
        if (unlisted[i].mnemonic != mnemonic)
            continue;
        for (const ZydisRegister *at = unlisted[i].read; *at; at++)
            add_register(decoded, *at, (RegisterOperand){.read = true, .fixed = true});
        add_register(decoded, unlisted[i].changed, changed);
    }
    for (uint8_t i = 0; mnemonic == ZYDIS_MNEMONIC_VZEROALL && i < 16; i++)
        add_register(decoded, ZydisRegisterEncode(ZYDIS_REGCLASS_YMM, i),
                     (RegisterOperand){.written = true, .fixed = true});
}

DecodedInstruction arch_decode(const uint8_t *bytes, size_t size, int bits) {
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, bits == 32 ? ZYDIS_MACHINE_MODE_LONG_COMPAT_32 : ZYDIS_MACHINE_MODE_LONG_64,
                     bits == 32 ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, size, &instruction, operands)) ||
        instruction.length != size)
        return (DecodedInstruction){0};
    DecodedInstruction decoded = {
        .known = true,
        .many_accesses = (instruction.attributes &
                          (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)) != 0,
        .privileged = (instruction.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) != 0 ||
                      instruction.meta.category == ZYDIS_CATEGORY_IO ||
                      instruction.meta.category == ZYDIS_CATEGORY_IOSTRINGOP ||
                      instruction.mnemonic == ZYDIS_MNEMONIC_CLI ||
                      instruction.mnemonic == ZYDIS_MNEMONIC_STI,
        .extension = ZydisISASetGetString(instruction.meta.isa_set)};
    if (instruction.mnemonic == ZYDIS_MNEMONIC_NOP)
        return decoded; // its operands only make it longer
    for (const ZydisDecodedOperand *at = operands; at < operands + instruction.operand_count; at++) {
        if (at->type == ZYDIS_OPERAND_TYPE_REGISTER)
            add_value(&decoded, &instruction, at);
        else if (at->type == ZYDIS_OPERAND_TYPE_MEMORY)
            add_memory(&decoded, &instruction, at);
    }
    add_flags(&decoded, &instruction, operands);
    add_unlisted(&decoded, &instruction);
    return decoded;
}
