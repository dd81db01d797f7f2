// Finds and renames the operands of an instruction.
#include "instruction/form.h"

int form_find(const InstructionForm *form, int kind) {
    for (int i = 0; i < form->operand_count; i++)
        if (form->operands[i].kind == kind)
            return i;
    return NO_OPERAND;
}

bool form_clears_mask(const InstructionForm *form, const Operand *operand) {
    return operand->start == HOLDS_ALL_ONES && operand->written && form->listed.decoded.many_accesses;
}

const char *form_write(Arena *arena, const InstructionForm *form, const int *indexes, unsigned displacement) {
    Buffer text = {0};
    buffer_text(&text, arch_copy_prefix(&form->listed));
    for (const TextPiece *piece = form->pieces; piece < form->pieces + form->piece_count; piece++) {
        if (displacement && *piece->text == ']')
            buffer_format(&text, "+%u", displacement);
        buffer_text(&text, piece->operand == NO_OPERAND
                               ? piece->text
                               : arch_respell_register(arena, piece->text, indexes[piece->operand]));
        if (*piece->text == ',' && piece + 1 < form->pieces + form->piece_count && *piece[1].text != ' ')
            buffer_text(&text, " ");
    }
    return buffer_finish(&text, arena);
}
