// x86-64: macro-fusion. These are Intel's conditions, which are the stricter ones.
#include "arch/fusion.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

bool arch_fuses(const char *mnemonics, const char *first, const char *second) {
    char name[16], branch[16];
    if (sscanf(first, "%15s", name) != 1 || sscanf(second, "%15s", branch) != 1 ||
        !text_among(name, mnemonics))
        return false;
    bool compares = text_among(name, "cmp test"), has_memory = strchr(first, '(');
    if (has_memory && (strchr(first, '$') || strstr(first, "%rip") || (!compares && text_ends(first, ")"))))
        return false;
    if (text_among(branch, "jb jae jbe ja"))
        return !text_among(name, "inc dec");
    if (text_among(branch, "js jns jp jnp jo jno"))
        return text_among(name, "test and");
    return text_among(branch, "je jne jl jge jle jg");
}
