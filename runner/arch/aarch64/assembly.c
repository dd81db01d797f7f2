// AArch64: registers, writing assembly, and reading disassembly.
#include "arch/arch.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINK_REGISTER = 30 };

bool arch_find_register(const char *name, int bits, Register *found) {
    int64_t index;
    int kind = tolower((unsigned char)*name);
    (void)bits;
    if ((kind != 'x' && kind != 'w') || !isdigit((unsigned char)name[1]) ||
        !text_to_integer(name + 1, &index) || index >= LINK_REGISTER)
        return false;
    *found = (Register){(int)index, kind == 'x' ? 8 : 4, 0};
    return true;
}

RegisterSet arch_registers_named(const char *instruction) {
    RegisterSet used = 0;
    for (const char *at = instruction; *at;) {
        char word[8] = "";
        size_t length = 0;
        for (; isalnum((unsigned char)*at) || *at == '_'; at++)
            if (length + 1 < sizeof word)
                word[length++] = *at;
        at += !length;
        Register named;
        if (arch_find_register(word, 64, &named))
            used |= 1U << named.index;
    }
    return used;
}

int arch_free_register(RegisterSet used, int bits) {
    (void)bits;
    for (int index = LINK_REGISTER - 2; index >= 0; index--)
        if (!(used >> index & 1))
            return index;
    return -1;
}

bool arch_is_reserved(const char *name) {
    return text_match(NULL, name, "^([xwvqdshbzp][0-9]{1,2}|w?sp|[xw]zr|lr|fp|ip[01])$", NULL, 0);
}

void arch_emit_mode(Buffer *source, Syntax syntax, int bits) {
    (void)syntax, (void)bits;
    buffer_text(source, ".arch armv8.5-a+crc+crypto+fp16+sve2\n");
}

void arch_emit_loop_end(Buffer *source, Syntax syntax, int bits, int counter, const char *label) {
    (void)syntax, (void)bits;
    buffer_format(source, "subs x%d, x%d, 1\nb.ne %s\n", counter, counter, label);
}

const char *arch_misreading(const char *statement, Syntax syntax, int bits, const char *symbols) {
    (void)syntax, (void)bits, (void)symbols;
    if (text_match(NULL, statement, "^ldr[ \t].*, *=", NULL, 0))
        return "GNU as would put this constant after the code, where execution falls into it; use `adrp` and "
               "`add`, or `mov` and `movk`";
    if (text_match(NULL, statement,
                   "^(bl?|b\\.?[a-z]{2}|[ct]bn?z[ \t].*,)[ \t]*(0x[0-9a-f]+|[0-9][0-9a-f]{3,})( +<.*)?$",
                   NULL, 0))
        return "this branch goes to an address of the program that it was copied from; use a label";
    if (*statement != '.' && text_match(NULL, statement, "[- \t,#]0+[1-9][0-9]+([^0-9a-z_.:]|$)", NULL, 0))
        return "GNU as reads a number with a leading zero as octal; drop the zero, or write 0x for hex";
    if (text_match(NULL, statement, "^\\.byte (0x66, )*(0x2e, )?(0x90$|0x0f, 0x1f, )", NULL, 0))
        return "these are the bytes of an x86 NOP, as from nop() or pad(); on Arm use nops(count), of four "
               "bytes each";
    return NULL;
}

const char *arch_disassembler_options(bool for_model) {
    (void)for_model;
    return "-Mno-notes";
}

// Finds the last operand that starts with 0x, which is how objdump writes an address. NULL if there is none.
static const char *address_in(const char *instruction) {
    const char *found = NULL;
    for (const char *at = instruction; (at = strstr(at, " 0x")); at++)
        found = at + 1;
    return found;
}

ControlFlow arch_flow(const char *instruction, uint64_t *target) {
    bool jump = text_starts(instruction, "b "), call = text_starts(instruction, "bl ");
    // Compilers leave out the dot of b.ne.
    bool branch =
        *instruction &&
        (text_starts(instruction, "b.") ||
         (*instruction == 'b' &&
          text_match(NULL, instruction, "^b(eq|ne|c[sc]|h[si]|l[oste]|mi|pl|v[sc]|g[et]) ", NULL, 0)) ||
         (strchr("ct", *instruction) &&
          (text_starts(instruction + 1, "bz ") || text_starts(instruction + 1, "bnz "))));
    *target =
        (jump || call || branch) && address_in(instruction) ? strtoull(address_in(instruction), NULL, 16) : 0;
    if (branch)
        return FLOW_BRANCH;
    if (jump || text_starts(instruction, "br "))
        return FLOW_JUMP;
    if (call || text_starts(instruction, "blr "))
        return FLOW_CALL;
    return text_starts(instruction, "ret")   ? FLOW_RETURN
           : text_starts(instruction, "svc") ? FLOW_SYSTEM
                                             : FLOW_NEXT;
}

void arch_emit_for_model(Buffer *source, const char *instruction) {
    const char *comment = strstr(instruction, "//"), *address = address_in(instruction);
    const char *end = address ? address : comment ? comment : instruction + strlen(instruction);
    buffer_format(source, "%.*s%s\n", (int)(end - instruction), instruction, address ? "target" : "");
}

const char *arch_register_name(int index, int bits) {
    static _Thread_local char name[16];
    snprintf(name, sizeof name, "%c%d", bits == 32 ? 'w' : 'x', index);
    return name;
}
