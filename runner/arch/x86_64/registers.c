// x86-64: the general registers' names, and which of them a line names.
#include "arch/arch.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

// The parts of a register that have names, in the order of the columns of `names`.
enum { NAME_64, NAME_32, NAME_16, NAME_LOW_BYTE, NAME_HIGH_BYTE, NAME_COUNT };

static const char *const names[16][NAME_COUNT] = {
    {"rax", "eax", "ax", "al", "ah"}, {"rcx", "ecx", "cx", "cl", "ch"}, {"rdx", "edx", "dx", "dl", "dh"},
    {"rbx", "ebx", "bx", "bl", "bh"}, {"rsp", "esp", "sp", "spl"},      {"rbp", "ebp", "bp", "bpl"},
    {"rsi", "esi", "si", "sil"},      {"rdi", "edi", "di", "dil"},      {"r8", "r8d", "r8w", "r8b"},
    {"r9", "r9d", "r9w", "r9b"},      {"r10", "r10d", "r10w", "r10b"},  {"r11", "r11d", "r11w", "r11b"},
    {"r12", "r12d", "r12w", "r12b"},  {"r13", "r13d", "r13w", "r13b"},  {"r14", "r14d", "r14w", "r14b"},
    {"r15", "r15d", "r15w", "r15b"},
};

bool arch_find_register(const char *name, int bits, Register *found) {
    static const unsigned widths[NAME_COUNT] = {8, 4, 2, 1, 1};
    if (*name == '%')
        name++;
    for (int index = 0; index < (bits == 32 ? 8 : 16); index++) {
        for (size_t form = bits == 32 ? NAME_32 : NAME_64; form < NAME_COUNT; form++) {
            const char *known = names[index][form];
            if (known && *known == tolower((unsigned char)*name) && strcasecmp(known, name) == 0) {
                *found = (Register){
                    .index = index, .bytes = widths[form], .shift_bits = form == NAME_HIGH_BYTE ? 8 : 0};
                return true;
            }
        }
    }
    return false;
}

const char *arch_register_name(int index, int bits) {
    return names[index][bits == 32 ? NAME_32 : NAME_64];
}

RegisterSet arch_registers_named(const char *instruction) {
    RegisterSet used = 0;
    for (const char *at = instruction; *at;) {
        char word[16] = "";
        size_t length = 0;
        for (; isalnum((unsigned char)*at) || *at == '_'; at++)
            if (length + 1 < sizeof word)
                word[length++] = (char)tolower((unsigned char)*at);
        if (!length)
            at++;
        Register named;
        if (length < 2 || isdigit((unsigned char)word[0]))
            continue;
        if (arch_find_register(word, 64, &named))
            used |= 1U << named.index;
    }
    return used;
}

int arch_free_register(RegisterSet used, int bits) {
    // The registers with the fewest implicit uses come first.
    static const int preferred[] = {15, 14, 13, 12, 10, 9, 8, 11, 7, 6, 5, 3, 1, 2, 0};
    for (size_t i = 0; i < COUNT_OF(preferred); i++)
        if (!(used >> preferred[i] & 1) && (bits == 64 || preferred[i] < 8))
            return preferred[i];
    return -1;
}

bool arch_is_reserved(const char *name) {
    Register named;
    return arch_find_register(name, 64, &named) ||
           text_match(
               NULL, name,
               "^(([xyzt]?mm|[cd]r|db|tr|k|bnd)[0-9]+|r[0-9]{2}[bwd]?|[c-gs]s|st|[re]i[pz]|[abcd]xl|flat|"
               "byte|([dfqot]|[xyz]?mm)?word|tbyte|ptr|bcst|near|far|short|offset|"
               "and|or|xor|not|mod|shl|shr|eq|ne|lt|le|gt|ge)$",
               NULL, 0);
}
