// Writes independent copies of an instruction.
#include "instruction/draft.h"
#include "instruction/loops.h"

enum { MAX_COPIES = 16, MAX_INSTRUCTIONS = 24 };

// An operand that is read and written links each copy to the next, unless each copy has its own register. A
// gather clears its mask, which must be set again in any case.
static bool needs_restart(const InstructionForm *form, const Operand *operand) {
    return operand->read && operand->written && operand->kind != OPERAND_MEMORY &&
           (operand->fixed || form_clears_mask(form, operand));
}

static bool is_renamed(const InstructionForm *form, const Operand *operand) {
    return operand->written && !operand->fixed && !needs_restart(form, operand);
}

// Registers that are only written are renamed too, because some cores wait for their old value.
static unsigned take_registers(LoopDraft *draft, unsigned wanted, int sets[MAX_COPIES][MAX_OPERANDS]) {
    const InstructionForm *form = draft->form;
    for (int i = 0; i < form->operand_count; i++) {
        sets[0][i] = draft->indexes[i];
        draft_prepare(draft, i, sets[0][i]);
    }
    unsigned count = 1;
    for (; count < wanted; count++) {
        for (int i = 0; i < form->operand_count; i++) {
            sets[count][i] = is_renamed(form, &form->operands[i]) ? draft_take(draft, i) : sets[0][i];
            if (sets[count][i] < 0)
                return count;
        }
        for (int i = 0; i < form->operand_count; i++)
            if (sets[count][i] != sets[0][i])
                draft_prepare(draft, i, sets[count][i]);
    }
    return count;
}

// Zeroing a register takes no port on most cores, so it is preferred where the value does not matter.
static void add_restarts(LoopDraft *draft, bool with_flags) {
    for (int i = 0; i < draft->form->operand_count; i++) {
        Operand operand = draft_operand(draft, i);
        if (operand.start == HOLDS_ONE && !draft->form->values)
            operand.start = HOLDS_ZERO;
        if (needs_restart(draft->form, &operand) && (with_flags || operand.kind != OPERAND_FLAGS))
            arch_emit_start(&draft->writer, &operand, false);
    }
}

bool throughput_write(Arena *arena, const InstructionForm *form, GeneratedLoop *loop) {
    LoopDraft draft;
    if (!draft_start(&draft, arena, form, 0))
        return false;
    Buffer restarted = {0};
    unsigned instructions = 1;
    for (const Operand *operand = form->operands; operand < form->operands + form->operand_count; operand++) {
        if (needs_restart(form, operand)) {
            instructions++;
            buffer_separate(&restarted, " and ");
            buffer_text(&restarted, operand->name);
        }
    }
    // A reset for each copy would halve the rate at which copies are issued. Chains of two still overlap, and
    // the value of the flags does not matter.
    int flags = form_find(form, OPERAND_FLAGS);
    unsigned period =
        instructions == 2 && flags != NO_OPERAND && needs_restart(form, &form->operands[flags]) ? 2 : 1;
    if (instructions == 1) { // nothing needs the spare registers once the setup has run
        draft.taken[REGISTER_GENERAL] &= ~(1U << draft.writer.zero | 1U << draft.writer.scratch);
    } else {
        draft_remark(&draft, "it includes an instruction that resets %s before %s copy",
                     buffer_finish(&restarted, arena), period == 1 ? "each" : "every second");
        loop->is_bound = true;
    }
    int sets[MAX_COPIES][MAX_OPERANDS] = {{0}};
    unsigned wanted =
        MAX_INSTRUCTIONS / instructions < MAX_COPIES ? MAX_INSTRUCTIONS / instructions : MAX_COPIES;
    unsigned count = take_registers(&draft, wanted, sets), places = draft_copies_for_memory(form);
    for (unsigned copy = 0; copy < (places > 1 ? places : count); copy++) {
        for (int i = 0; i < form->operand_count; i++)
            draft.indexes[i] = sets[copy % count][i];
        add_restarts(&draft, copy % period == 0);
        draft_add_copy(&draft);
    }
    if (form->listed.decoded.loads && form->listed.decoded.stores && places == 1) {
        draft_remark(&draft, "every copy changes the same memory");
        loop->is_bound = true;
    }
    if (form->listed.bytes == 1) {
        draft_remark(&draft, "so many one-byte instructions may not fit in a cache of µops");
        loop->is_bound = true;
    }
    draft_finish(&draft, loop);
    return true;
}
