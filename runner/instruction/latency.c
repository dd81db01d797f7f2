// Writes a chain of copies of an instruction, from one of its inputs to one of its outputs.
//
// There are three ways to close the chain. If the input is the output, the copies are all alike. If the two
// can be the same register, the copies take turns among a few registers, and each reads what the last one
// wrote; so no copy names a register twice, which could make it an idiom. Otherwise a bridge of other
// instructions leads from the output back to the input.
#include "base/text.h"
#include "instruction/draft.h"
#include "instruction/loops.h"

// Any other chain through a register then has one link for this many copies.
enum { ROTATED_REGISTERS = 4 };

bool latency_is_whole_loop(const InstructionForm *form, LatencyPath path) {
    return path.from == path.to && form->operands[path.from].kind == OPERAND_FLAGS;
}

// Cuts every other chain, by giving each operand that carries one its start value again.
static void restart_others(LoopDraft *draft, int kept, int also_kept, bool flags_change) {
    for (int i = 0; i < draft->form->operand_count; i++) {
        Operand operand = draft_operand(draft, i);
        bool changes = operand.written || (operand.kind == OPERAND_FLAGS && flags_change);
        if (operand.read && changes && operand.kind != OPERAND_MEMORY && i != kept && i != also_kept)
            arch_emit_start(&draft->writer, &operand, true);
    }
}

static void prepare_all_but(LoopDraft *draft, int left_out, int also_left_out) {
    for (int i = 0; i < draft->form->operand_count; i++)
        if (i != left_out && i != also_left_out)
            draft_prepare(draft, i, draft->indexes[i]);
}

static void write_alike(LoopDraft *draft, LatencyPath path) {
    bool through_memory = draft->form->operands[path.from].kind == OPERAND_MEMORY;
    unsigned copies = through_memory ? 1 : draft_copies_for_memory(draft->form);
    bool whole_loop = latency_is_whole_loop(draft->form, path);
    prepare_all_but(draft, NO_OPERAND, NO_OPERAND);
    if (whole_loop)
        buffer_format(&draft->code, "1:\n.rept %u\n", LATENCY_TRIP_COPIES / copies);
    while (draft->copies < copies) {
        restart_others(draft, path.from, NO_OPERAND, false);
        draft_add_copy(draft);
    }
    if (whole_loop) {
        buffer_text(&draft->code, ".endr\n");
        arch_emit_quiet_loop_end(&draft->code);
        draft->copies = LATENCY_TRIP_COPIES;
    }
    if (through_memory)
        draft_remark(draft, "it includes forwarding the store to the next load");
}

// Whether it loads a whole address into a general register, and does nothing else.
static bool is_pointer_load(const InstructionForm *form, const Operand *from, const Operand *to) {
    return from->role == ROLE_BASE && to->kind == REGISTER_GENERAL && to->bytes >= 4 &&
           text_match(NULL, form->listed.text, "^(mov|ldu?r) ", NULL, 0);
}

static bool can_rotate(const InstructionForm *form, const Operand *from, const Operand *to) {
    bool takes_any_value =
        from->role == ROLE_VALUE ? from->start != HOLDS_DIVISOR : from->kind == REGISTER_VECTOR;
    return from->kind == to->kind && !from->fixed && !to->fixed &&
           (takes_any_value || is_pointer_load(form, from, to));
}

static void write_rotating(LoopDraft *draft, LatencyPath path) {
    const InstructionForm *form = draft->form;
    const Operand *from = &form->operands[path.from], *to = &form->operands[path.to];
    int registers[ROTATED_REGISTERS] = {draft->indexes[path.from], draft->indexes[path.to]};
    unsigned count = ROTATED_REGISTERS;
    for (unsigned i = 2; i < ROTATED_REGISTERS; i++)
        if ((registers[i] = draft_take(draft, path.from)) < 0)
            count = 2;
    prepare_all_but(draft, path.from, path.to);
    for (unsigned i = 0; i < (to->read ? count : 1); i++)
        draft_prepare(draft, path.from, registers[i]);
    if (is_pointer_load(form, from, to)) {
        LoopWriter writer = draft->writer;
        writer.text = &draft->setup;
        arch_emit_self_pointer(&writer, registers[0], to->bytes);
    }
    // Quotients that were divided by each other would grow without limit, so each copy gets its dividend
    // afresh.
    int kept = to->start == HOLDS_FRACTION ? NO_OPERAND : path.to;
    while (draft->copies < count || draft->copies < draft_copies_for_memory(form)) {
        draft->indexes[path.from] = registers[draft->copies % count];
        draft->indexes[path.to] = registers[(draft->copies + 1) % count];
        restart_others(draft, path.from, kept, false);
        draft_add_copy(draft);
    }
}

// The bridges that lead from an output back to an input.
typedef struct {
    Bridge measured;   // the first whose latency can be measured
    Buffer unmeasured; // the names of the others
} Bridges;

static bool add_bridge(const LoopDraft *draft, const Operand *from, const Operand *to, Bridges *bridges) {
    Bridge bridge = arch_emit_bridge(&draft->writer, from, to);
    if (bridge.reference && !bridges->measured.reference) {
        bridges->measured = bridge;
    } else if (bridge.name) {
        buffer_separate(&bridges->unmeasured, " and ");
        buffer_text(&bridges->unmeasured, bridge.name);
    }
    return bridge.name;
}

// A general input keeps its value if that matters, and so does a floating-point one, which other bits could
// make a denormal. Where no single bridge does that, the way leads through the spare registers.
static void add_bridges(const LoopDraft *draft, Operand output, const Operand *input, Bridges *bridges) {
    const Operand scratch = {.kind = REGISTER_GENERAL, .index = draft->writer.scratch},
                  zero = {.kind = REGISTER_GENERAL, .index = draft->writer.zero};
    bool is_general = input->kind == REGISTER_GENERAL;
    bool needs_value =
        is_general ? input->start != HOLDS_ONE : input->float_bits && output.kind != input->kind;
    bool keeps_value = is_general && (output.kind == REGISTER_GENERAL || output.kind == OPERAND_FLAGS);
    if ((keeps_value || !needs_value) && add_bridge(draft, &output, input, bridges))
        return;
    if (output.kind != REGISTER_GENERAL) {
        add_bridge(draft, &output, &scratch, bridges);
        // From the flags, that bridge has left the spare register at zero.
        needs_value &= output.kind != OPERAND_FLAGS;
        output = scratch;
    }
    if (needs_value && !is_general) {
        add_bridge(draft, &output, &zero, bridges);
        output = zero;
    }
    add_bridge(draft, &output, input, bridges);
}

// The instruction that ends a trip changes the flags, so a bridge that sets them comes before the copy.
static void write_bridged(LoopDraft *draft, LatencyPath path, GeneratedLoop *loop) {
    const Operand input = draft_operand(draft, path.from), output = draft_operand(draft, path.to);
    Bridges bridges = {0};
    prepare_all_but(draft, NO_OPERAND, NO_OPERAND);
    while (draft->copies < draft_copies_for_memory(draft->form)) {
        buffer_free(&bridges.unmeasured);
        bridges = (Bridges){0};
        if (input.kind == OPERAND_FLAGS)
            add_bridges(draft, output, &input, &bridges);
        restart_others(draft, path.from, NO_OPERAND, true);
        draft_add_copy(draft);
        if (input.kind == REGISTER_GENERAL && input.written)
            arch_emit_start(&draft->writer, &input, true);
        if (input.kind != OPERAND_FLAGS)
            add_bridges(draft, output, &input, &bridges);
    }
    loop->reference = bridges.measured.reference;
    loop->share = bridges.measured.share;
    loop->is_bound = bridges.unmeasured.length || input.kind == REGISTER_VECTOR;
    if (bridges.unmeasured.length)
        draft_remark(draft, "a round trip with %s", bridges.unmeasured.bytes);
    else if (loop->is_bound)
        draft_remark(draft, "it includes any delay in passing a value to %s and back", bridges.measured.name);
    buffer_free(&bridges.unmeasured);
}

bool latency_write(Arena *arena, const InstructionForm *form, LatencyPath path, GeneratedLoop *loop) {
    LoopDraft draft;
    if (!draft_start(&draft, arena, form, latency_is_whole_loop(form, path) ? 1U << arch_quiet_counter : 0))
        return false;
    if (path.from == path.to)
        write_alike(&draft, path);
    else if (can_rotate(form, &form->operands[path.from], &form->operands[path.to]))
        write_rotating(&draft, path);
    else
        write_bridged(&draft, path, loop);
    draft_finish(&draft, loop);
    return true;
}
