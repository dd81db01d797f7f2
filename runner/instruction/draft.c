// Hands out registers to the copies of an instruction, and gathers their text.
#include "instruction/draft.h"

#include <stdarg.h>
#include <stdio.h>

// Copies that change memory take turns among this many places, which is enough to hide a store and a reload.
enum { MEMORY_PLACES = 16, MIN_PLACE_BYTES = 8 };

static int take_lowest(LoopDraft *draft, int kind, uint32_t pool) {
    uint32_t unused = pool & ~draft->taken[kind];
    if (!unused)
        return -1;
    draft->taken[kind] |= unused & -unused;
    return __builtin_ctz(unused);
}

static uint32_t pool_of(const LoopDraft *draft, int kind) {
    return arch_register_pool(&draft->form->listed, (RegisterKind)kind);
}

int draft_take(LoopDraft *draft, int operand) {
    int kind = draft->form->operands[operand].kind;
    return take_lowest(draft, kind, pool_of(draft, kind));
}

// The spare registers are the highest, which any instruction that is added to the loop can use.
static int take_spare(LoopDraft *draft) {
    uint32_t unused = arch_register_pool(NULL, REGISTER_GENERAL) & ~draft->taken[REGISTER_GENERAL];
    return take_lowest(draft, REGISTER_GENERAL, 1U << (31 - __builtin_clz(unused)));
}

bool draft_start(LoopDraft *draft, Arena *arena, const InstructionForm *form, RegisterSet reserved) {
    *draft = (LoopDraft){.arena = arena, .form = form, .taken[REGISTER_GENERAL] = reserved};
    for (int i = 0; i < form->operand_count; i++) {
        const Operand *operand = &form->operands[i];
        draft->indexes[i] = operand->fixed ? operand->index : -1;
        if (operand->fixed && operand->kind < REGISTER_KIND_COUNT)
            draft->taken[operand->kind] |= 1U << operand->index;
    }
    for (int i = 0; i < form->operand_count; i++) {
        const Operand *operand = &form->operands[i];
        if (!operand->fixed)
            draft->indexes[i] =
                take_lowest(draft, operand->kind, pool_of(draft, operand->kind) & 1U << operand->index);
    }
    for (int i = 0; i < form->operand_count; i++)
        if (draft->indexes[i] < 0 && (draft->indexes[i] = draft_take(draft, i)) < 0)
            return false;
    draft->writer = (LoopWriter){.text = &draft->code, .instruction = &form->listed};
    draft->writer.zero = take_spare(draft);
    draft->writer.scratch = take_spare(draft);
    return true;
}

Operand draft_operand(const LoopDraft *draft, int operand) {
    Operand placed = draft->form->operands[operand];
    placed.index = draft->indexes[operand];
    return placed;
}

// A sample starts with zero in every register.
void draft_prepare(LoopDraft *draft, int operand, int index) {
    Operand placed = draft->form->operands[operand];
    LoopWriter writer = draft->writer;
    placed.index = index;
    writer.text = &draft->setup;
    if (placed.read && placed.start != HOLDS_ZERO)
        arch_emit_start(&writer, &placed, false);
}

unsigned draft_copies_for_memory(const InstructionForm *form) {
    const DecodedInstruction *decoded = &form->listed.decoded;
    return decoded->loads && decoded->stores && arch_can_displace ? MEMORY_PLACES : 1;
}

void draft_add_copy(LoopDraft *draft) {
    unsigned bytes = draft->form->listed.decoded.memory_bytes;
    unsigned place = draft->copies++ % draft_copies_for_memory(draft->form);
    buffer_format(&draft->code, "%s\n",
                  form_write(draft->arena, draft->form, draft->indexes,
                             place * (bytes > MIN_PLACE_BYTES ? bytes : MIN_PLACE_BYTES)));
}

void draft_remark(LoopDraft *draft, const char *format, ...) {
    char remark[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(remark, sizeof remark, format, arguments);
    va_end(arguments);
    buffer_separate(&draft->note, "; ");
    buffer_text(&draft->note, remark);
}

void draft_finish(LoopDraft *draft, GeneratedLoop *loop) {
    const InstructionForm *form = draft->form;
    for (const Operand *operand = form->operands; operand < form->operands + form->operand_count; operand++) {
        if (operand->repeated) {
            draft_remark(draft, "every copy names one register twice, as the instruction does");
            break;
        }
    }
    if (form->values)
        draft_remark(draft, "%s", form->values);
    loop->setup = draft->setup.length ? buffer_finish(&draft->setup, draft->arena) : NULL;
    loop->note = draft->note.length ? buffer_finish(&draft->note, draft->arena) : NULL;
    loop->code = buffer_finish(&draft->code, draft->arena);
    loop->copies = draft->copies;
}
