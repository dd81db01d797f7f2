// Assembles single instructions, and finds their operands in the disassembly.
#include "instruction/reading.h"

#include "base/text.h"
#include "code/build.h"
#include "instruction/values.h"

#include <ctype.h>
#include <string.h>

#define USE_A_BODY "; to time it among other instructions, write a `body` or use `cyclebook asm`"

static bool touches_memory(const DecodedInstruction *decoded) {
    return decoded->loads || decoded->stores;
}

// A register that is named twice stays one operand, so that every copy has the form that was written. Only
// the registers of an address are kept apart from the others, since they must hold an address.
static void add_register(Arena *arena, InstructionForm *form, const RegisterOperand *use) {
    RegisterRole role = touches_memory(&form->listed.decoded) ? use->role : ROLE_VALUE;
    Operand *operand = form->operands, *end = operand + form->operand_count;
    while (operand < end &&
           !(operand->kind == (int)use->kind && operand->index == use->index && operand->role == role))
        operand++;
    if (operand == end) {
        form->operand_count++;
        *operand = (Operand){.kind = (int)use->kind,
                             .role = role,
                             .index = use->index,
                             .name = arena_format(arena, role == ROLE_VALUE ? "%s" : "[%s]", use->name)};
    }
    operand->merged = operand->read ? operand->merged && (use->merged || !use->read) : use->merged;
    operand->read |= use->read;
    operand->written |= use->written;
    operand->fixed |= use->fixed || use->high_byte;
    operand->high_byte |= use->high_byte;
    operand->bytes = use->bytes > operand->bytes ? use->bytes : operand->bytes;
    operand->float_bits = use->float_bits ? use->float_bits : operand->float_bits;
}

// An index is named with its scale only if the base is the same register.
static void tell_index_from_base(Arena *arena, InstructionForm *form) {
    for (Operand *index = form->operands + 1; index < form->operands + form->operand_count; index++)
        if (index->role == ROLE_INDEX && text_equal(index->name, index[-1].name))
            index->name = arena_format(arena, "%.*s*%u]", (int)strlen(index->name) - 1, index->name,
                                       form->listed.decoded.scale);
}

static void add_operands(Arena *arena, InstructionForm *form) {
    const DecodedInstruction *decoded = &form->listed.decoded;
    for (const RegisterOperand *use = decoded->registers; use < decoded->registers + decoded->register_count;
         use++)
        if (use->kind != REGISTER_OTHER)
            add_register(arena, form, use);
    tell_index_from_base(arena, form);
    if (touches_memory(decoded))
        form->operands[form->operand_count++] = (Operand){.kind = OPERAND_MEMORY,
                                                          .bytes = decoded->memory_bytes,
                                                          .float_bits = decoded->memory_float_bits,
                                                          .read = decoded->loads,
                                                          .written = decoded->stores,
                                                          .fixed = true,
                                                          .name = "memory"};
    bool merges_flags = decoded->changes_flags && !decoded->flags_written;
    if (decoded->flags_read || decoded->changes_flags)
        form->operands[form->operand_count++] = (Operand){.kind = OPERAND_FLAGS,
                                                          .read = decoded->flags_read || merges_flags,
                                                          .written = decoded->changes_flags,
                                                          .merged = !decoded->flags_read && merges_flags,
                                                          .fixed = true,
                                                          .name = "flags"};
}

// `named` has a bit for each operand that the text has named so far. In an address, the base comes first.
static int operand_named(const InstructionForm *form, const char *word, bool in_address, uint32_t named) {
    RegisterKind kind;
    int index;
    if (!arch_read_register(word, &kind, &index))
        return NO_OPERAND;
    for (int i = 0; i < form->operand_count; i++) {
        const Operand *operand = &form->operands[i];
        if (operand->kind == (int)kind && operand->index == index &&
            (operand->role != ROLE_VALUE) == in_address && !(in_address && named >> i & 1))
            return i;
    }
    return NO_OPERAND;
}

// An operand cannot be renamed if the text does not name it, or names it in a list of consecutive registers.
static void split_text(Arena *arena, InstructionForm *form) {
    const char *text = form->listed.text, *list = NULL;
    bool in_address = false;
    uint32_t named = 0;
    for (const char *at = text; *at;) {
        size_t length = 1;
        while (isalnum((unsigned char)*at) && isalnum((unsigned char)at[length]))
            length++;
        in_address = *at == '[' ? touches_memory(&form->listed.decoded) : in_address && *at != ']';
        list = *at == '{' ? at : *at == '}' ? NULL : list;
        const char *word = arena_copy(arena, at, length);
        int found = operand_named(form, word, in_address, named);
        *PUSH(arena, form->pieces, form->piece_count) = (TextPiece){word, found};
        at += length;
        if (found == NO_OPERAND)
            continue;
        form->operands[found].repeated |= named >> found & 1;
        form->operands[found].fixed |= list && list[strcspn(list, ",-}")] != '}';
        named |= 1U << found;
    }
    for (int i = 0; i < form->operand_count; i++)
        form->operands[i].fixed |= !(named >> i & 1);
}

static const char *why_unsupported(const ListedInstruction *listed) {
    const DecodedInstruction *decoded = &listed->decoded;
    if (!decoded->known)
        return "the installed decoder does not know it, so its operands cannot be told";
    const char *reason = arch_why_unsupported(listed);
    bool has_base = false;
    for (const RegisterOperand *at = decoded->registers;
         !reason && at < decoded->registers + decoded->register_count; at++) {
        has_base |= at->role == ROLE_BASE;
        if (at->kind == REGISTER_OTHER && !at->fixed)
            reason = "it names a register that is not a general, vector or mask register";
        else if (at->role != ROLE_VALUE && (at->fixed || at->written))
            reason = at->fixed ? "its address is implicit" : "its address moves on each time";
    }
    if (!reason && (touches_memory(decoded) ? !has_base : decoded->relative_at != 0))
        reason = "its address has no base register";
    if (!reason && decoded->memory_bytes > 64)
        reason = "it saves or restores the processor's state";
    return reason;
}

static bool read_form(Arena *arena, const Program *program, InstructionForm *form, Error *error) {
    const Kernel *kernel = program->kernel;
    *form = (InstructionForm){.unsupported = program->skipped};
    if (program->skipped)
        return true;
    const Listing *listing = &program->images->listing;
    const Instruction *instruction = listing->instructions;
    size_t count = listing->count - CLOSING_INSTRUCTIONS;
    if (count != 1)
        return REFUSE_KERNEL(kernel, NULL, error, "this is %zu instructions, and not one%s", count,
                             count ? "; give each by itself, or time them together as a `body` or with "
                                     "`cyclebook asm`"
                                   : "");
    const char *comment = strstr(instruction->text, " //");
    form->listed = (ListedInstruction){
        comment ? arena_copy(arena, instruction->text, (size_t)(comment - instruction->text))
                : instruction->text,
        instruction->size, arch_decode(instruction->bytes, instruction->size, 64)};
    const char *reason = instruction->flow != FLOW_NEXT ? "it changes the flow of control"
                                                        : arch_why_untimeable(&form->listed);
    if (form->listed.decoded.privileged)
        return REFUSE_KERNEL(kernel, NULL, error, "it is privileged, so no program can run it");
    if (reason)
        return REFUSE_KERNEL(kernel, NULL, error, "%s, so it cannot simply be repeated" USE_A_BODY, reason);
    if ((reason = why_unsupported(&form->listed))) {
        form->unsupported = arena_format(arena, "no loop is written for it, because %s", reason);
        return true;
    }
    if (strstr(form->listed.text, "nop")) { // the assembler would shorten its disassembly
        Buffer bytes = {0};
        for (size_t i = 0; instruction->size > arch.instruction_alignment && i < instruction->size; i++)
            buffer_format(&bytes, "%s0x%02x", i ? ", " : ".byte ", instruction->bytes[i]);
        form->listed.text = bytes.length ? buffer_finish(&bytes, arena) : form->listed.text;
    }
    add_operands(arena, form);
    split_text(arena, form);
    values_choose(form);
    return true;
}

// These mistakes would otherwise be reported as undefined symbols.
static bool check_text(Arena *arena, const Kernel *kernel, Error *error) {
    char *text = text_trim(arena_text(arena, kernel->parts[PART_LOOP]));
    const char *groups[2];
    uint64_t target;
    for (char *at = text; *at; at++)
        *at = (char)(*at == '\t' ? ' ' : tolower((unsigned char)*at));
    if (arch_flow(text, &target) != FLOW_NEXT)
        return REFUSE_KERNEL(kernel, NULL, error,
                             "it changes the flow of control, so it cannot simply be repeated" USE_A_BODY);
    if (text_match(arena, text,
                   "([ ,([])(r(16|32|64)|m(8|16|32|64|128|256|512)|i(mm)?(8|16|32|64)|imm|[xyz]mm)\\b",
                   groups, 2))
        return REFUSE_KERNEL(
            kernel, NULL, error,
            "`%s` stands for a kind of operand; write a real one, as in `imul rax, [rsi], 5`", groups[1]);
    return true;
}

bool reading_forms(Arena *arena, const Kernel *kernels, size_t count, InstructionForm *forms, Error *error) {
    Program *programs = NEW(arena, Program, count);
    for (size_t i = 0; i < count; i++)
        if (!check_text(arena, &kernels[i], error))
            return false;
    if (!build_programs(arena, kernels, count, programs, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!read_form(arena, &programs[i], &forms[i], error))
            return false;
    return true;
}
