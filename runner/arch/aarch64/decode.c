// AArch64: what an instruction reads and writes. Capstone gives the operands and the use of the flags.
// Its `access` members are not used, because version 4 has them wrong for cmp, movz, lsl, tbl, xtn2, every
// store and more. The instruction set is regular enough for a few rules to take their place.
#include "arch/decode.h"

#include "base/text.h"

#include <capstone/capstone.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STACK_POINTER = 31, SYSTEM_CALL_REGISTERS = 9 };
#define NZCV 0xf0000000U

// Mnemonics whose registers are all inputs.
#define WRITES_NOTHING \
    "^(c?cm[pn]|tst|fc?cmpe?|[ct]bn?z|bl?r.*|ret.*|st.*|prfu?m|msr|sys|[di]c|at|tlbi|setf.*|rmif)$"
// Mnemonics that read their destination.
#define ACCUMULATES                                                                                        \
    "^(bf(m|i|xil|c)|movk|[fs]?u?ml[as]l?2?|sqr?dml[as][lh]2?|[su]abal?2?|[su]adalp|[su]r?sra|s[lr]i|bsl|" \
    "bi[tf]|"                                                                                              \
    "tbx|aes[ed]|sha1[cpm]|sha(1|256|512)(su[01]|h2)|sha(256|512)h|sm3(tt|part).*|sm4e|suqadd|usqadd|"     \
    ".*dot|.*mmla|bfmlal.|fcmla|cas.*|(pac|aut|xpac)[id].*)$"
// Mnemonics that write the upper half of their destination, and keep the lower.
#define NARROWS "n2$"
#define ATOMIC "^(cas|swp|(ld|st)(add|clr|eor|set|[su]max|[su]min))"

const RegisterSet arch_unnamed_registers = 0;

static void add_register(DecodedInstruction *decoded, const char *name, RegisterOperand use) {
    static const char scalars[] = "bhsdq";
    static const char *const aliases[][2] = {{"fp", "x29"}, {"lr", "x30"}, {"ip0", "x16"}, {"ip1", "x17"}};
    if (!name || text_among(name, "xzr wzr nzcv") || decoded->register_count == MAX_REGISTER_OPERANDS)
        return;
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        name = text_equal(name, aliases[i][0]) ? aliases[i][1] : name;
    bool stack = text_among(name, "sp wsp"), numbered = isdigit((unsigned char)name[1]);
    const char *scalar = strchr(scalars, *name);
    use.kind = stack || (numbered && strchr("xw", *name)) ? REGISTER_GENERAL
               : numbered && (scalar || *name == 'v')     ? REGISTER_VECTOR
                                                          : REGISTER_OTHER;
    use.index = stack ? STACK_POINTER : use.kind == REGISTER_OTHER ? 0 : (int)strtol(name + 1, NULL, 10);
    use.bytes = use.kind == REGISTER_GENERAL ? (*name == 'w' ? 4 : 8)
                : scalar                     ? 1U << (scalar - scalars)
                                             : 16;
    snprintf(use.name, sizeof use.name, "%s", name);
    decoded->registers[decoded->register_count++] = use;
}

// The width of a vector register's elements, from the text: 32 for s1, v1.4s and v1.s[0].
static unsigned element_bits(const char *operands, const char *name) {
    const char *groups[1];
    Arena arena = {0};
    char letter = *name;
    if (letter == 'v' &&
        text_match(&arena, operands, arena_format(&arena, "%s\\.[0-9]*([a-z])", name), groups, 1))
        letter = *groups[0];
    arena_free(&arena);
    return letter == 'h' ? 16 : letter == 's' ? 32 : letter == 'd' ? 64 : 0;
}

static bool matches(const cs_insn *instruction, const char *pattern) {
    return text_match(NULL, instruction->mnemonic, pattern, NULL, 0);
}

// `position` counts the operands from 0. A load writes every register that comes before its address.
static bool is_written(const cs_insn *instruction, int position, bool after_address) {
    if (matches(instruction, "^st.*x[rp]"))
        return position == 0; // the status of a store-exclusive
    if (matches(instruction, "^(swp|ld(add|clr|eor|set|[su]max|[su]min))"))
        return position == 1;
    if (matches(instruction, "^casp"))
        return position < 2;
    if (matches(instruction, "^ld"))
        return !after_address;
    return position == 0 && !matches(instruction, WRITES_NOTHING);
}

static void add_value(DecodedInstruction *decoded, const cs_insn *instruction, int position,
                      const char *name) {
    const cs_arm64 *detail = &instruction->detail->arm64;
    bool written = is_written(instruction, position, decoded->has_address);
    bool with_immediate = matches(instruction, "^(orr|bic)$") && detail->operands[1].type == ARM64_OP_IMM;
    bool read = !written || with_immediate || matches(instruction, ACCUMULATES);
    bool one_lane = detail->operands[position].vector_index >= 0 || strstr(instruction->op_str, "}[");
    bool merged =
        !read &&
        (one_lane || (*name == 'v' && matches(instruction, NARROWS) && !matches(instruction, "^trn2$")));
    bool floats = *instruction->mnemonic == 'f' && strchr("vhsd", *name);
    add_register(decoded, name,
                 (RegisterOperand){.read = read || merged,
                                   .written = written,
                                   .merged = merged,
                                   .role = decoded->has_address ? ROLE_INDEX : ROLE_VALUE,
                                   .float_bits = floats ? element_bits(instruction->op_str, name) : 0});
}

static void add_operands(DecodedInstruction *decoded, csh handle, const cs_insn *instruction) {
    const cs_arm64 *detail = &instruction->detail->arm64;
    for (int i = 0; i < detail->op_count; i++) {
        const cs_arm64_op *operand = &detail->operands[i];
        if (operand->type == ARM64_OP_REG) {
            add_value(decoded, instruction, i, cs_reg_name(handle, operand->reg));
        } else if (operand->type == ARM64_OP_MEM) {
            for (size_t j = 0; j < decoded->register_count; j++)
                decoded->memory_bytes += decoded->registers[j].bytes;
            add_register(decoded, cs_reg_name(handle, operand->mem.base),
                         (RegisterOperand){.role = ROLE_BASE, .read = true, .written = detail->writeback});
            if (operand->mem.index != ARM64_REG_INVALID)
                add_register(decoded, cs_reg_name(handle, operand->mem.index),
                             (RegisterOperand){.role = ROLE_INDEX, .read = true});
            decoded->has_address = true;
            decoded->scale = 1U << operand->shift.value;
            decoded->displacement = operand->mem.disp;
        }
    }
    bool atomic = matches(instruction, ATOMIC);
    decoded->loads = atomic || matches(instruction, "^(ld|prf)");
    decoded->stores = atomic || matches(instruction, "^st");
    decoded->many_accesses = matches(instruction, "^(ld|st)[1-4]") && strstr(instruction->op_str, ", v");
}

static void add_implicit(DecodedInstruction *decoded, const cs_insn *instruction) {
    const cs_detail *detail = instruction->detail;
    const RegisterOperand changed = {.read = true, .written = true, .fixed = true};
    bool names_flags = strcasestr(instruction->op_str, "nzcv");
    decoded->flags_read = names_flags && instruction->id == ARM64_INS_MRS ? NZCV : 0;
    for (size_t i = 0; i < detail->regs_read_count; i++)
        decoded->flags_read |= detail->regs_read[i] == ARM64_REG_NZCV ? NZCV : 0;
    decoded->changes_flags = detail->arm64.update_flags || (names_flags && instruction->id == ARM64_INS_MSR);
    decoded->flags_written = decoded->changes_flags && !matches(instruction, "^(setf|rmif|cfinv)") ? NZCV : 0;
    decoded->flags_defined = decoded->flags_written;
    if (matches(instruction, "^bl(r.*)?$"))
        add_register(decoded, "x30", (RegisterOperand){.written = true, .fixed = true});
    else if (matches(instruction, "^ret") && !detail->arm64.op_count)
        add_register(decoded, "x30", (RegisterOperand){.read = true, .fixed = true});
    else if (matches(instruction, "^((pac|aut)i[ab](sp|z)|xpaclri)$"))
        add_register(decoded, "x30", changed);
    for (int i = 0; instruction->id == ARM64_INS_SVC && i < SYSTEM_CALL_REGISTERS; i++)
        add_register(decoded, arch_register_name(i, 64),
                     i ? (RegisterOperand){.read = true, .fixed = true} : changed);
}

DecodedInstruction arch_decode(const uint8_t *bytes, size_t size, int bits) {
    DecodedInstruction decoded = {0};
    csh handle;
    cs_insn *instruction;
    (void)bits;
    if (size != 4 || cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &handle) != CS_ERR_OK)
        return decoded;
    cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
    if (cs_disasm(handle, bytes, size, 0, 1, &instruction) == 1) {
        // The rules do not cover SVE, nor a hint that Capstone has no name for.
        decoded.known = !text_equal(instruction->mnemonic, "hint") &&
                        !text_match(NULL, instruction->op_str, "(^|[ {])(z|za|p)[0-9]", NULL, 0);
        if (decoded.known) {
            decoded.privileged = matches(instruction, "^(hvc|smc|eret.*|drps|tlbi|at|dcps.)$") ||
                                 text_match(NULL, instruction->op_str, "_el[123]", NULL, 0);
            add_operands(&decoded, handle, instruction);
            add_implicit(&decoded, instruction);
        }
        cs_free(instruction, 1);
    }
    cs_close(&handle);
    return decoded;
}
