// AArch64: no pair is taken to be fused, so the model's µops stand as they are.
#include "arch/fusion.h"

bool arch_fuses(const char *mnemonics, const char *first, const char *second) {
    (void)mnemonics, (void)first, (void)second;
    return false;
}
