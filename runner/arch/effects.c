// Sums up a decoded instruction as sets of registers.
#include "arch/decode.h"

InstructionEffects arch_effects(const uint8_t *bytes, size_t size, int bits) {
    DecodedInstruction decoded = arch_decode(bytes, size, bits);
    if (!decoded.known)
        return (InstructionEffects){
            .general_read = ~0U, .vectors_read = ~0U, .flags_read = ~0U, .changes_flags = true};
    InstructionEffects effects = {.known = true,
                                  .flags_read = decoded.flags_read,
                                  .flags_written = decoded.flags_written,
                                  .changes_flags = decoded.changes_flags,
                                  .loads = decoded.loads,
                                  .stores = decoded.stores,
                                  .many_accesses = decoded.many_accesses,
                                  .relative_at = decoded.relative_at};
    for (const RegisterOperand *at = decoded.registers; at < decoded.registers + decoded.register_count;
         at++) {
        if (at->kind == REGISTER_GENERAL) {
            effects.general_read |= (uint32_t)at->read << at->index;
            effects.general_written |= (uint32_t)at->written << at->index;
        } else if (at->kind == REGISTER_VECTOR) {
            effects.vectors_read |= (uint32_t)at->read << at->index;
            effects.vectors_written |= (uint32_t)at->written << at->index;
        }
    }
    return effects;
}

RegisterSet arch_registers_used(const uint8_t *bytes, size_t size, int bits, const char *text) {
    InstructionEffects effects = arch_effects(bytes, size, bits);
    return arch_registers_named(text) |
           (effects.known ? effects.general_read | effects.general_written : arch_unnamed_registers);
}
