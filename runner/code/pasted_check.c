// Compares what was built from a listing with what the listing shows: the lengths and addresses, and where
// the listing's bytes were used, its text.
#include "code/pasted_check.h"

#include "base/text.h"
#include "code/origin.h"
#include "code/parse.h"
#include "code/pasted_number.h"
#include "code/pasted_text.h"

#include <inttypes.h>
#include <string.h>

static const char *wrong_length(Arena *arena, const PastedRow *row, const Instruction *built, size_t size,
                                int bits) {
    if (built->target && row->length == 2)
        return "this short branch cannot reach its target from here; paste the code up to the target into "
               "the same part";
    return arena_format(
        arena, "the listing gives this instruction %zu byte%s, but as %d-bit code it takes %zu; %s%s",
        row->length, row->length == 1 ? "" : "s", bits, size,
        bits == 64 ? "set bits = 32 if it is 32-bit code, and " : "",
        row->copied ? "check its bytes"
                    : "check that no line is missing after it. If it was encoded in another way, "
                      "paste the bytes too, or write them with `.byte`");
}

// Only those mnemonics are compared that every disassembler spells alike, but for a suffix or AVX's `v`.
static bool is_other_mnemonic(Arena *arena, const InstructionText *written, const InstructionText *actual) {
    const char *own = written->mnemonic, *built = actual->mnemonic;
    const char *own_stem = pasted_text_common_stem(arena, own), *stem = pasted_text_common_stem(arena, built);
    if (own_stem || stem)
        return !own_stem || !text_equal(own_stem, stem);
    return matches(actual->operands, "[xyz]mm[0-9]") && !matches(built, "cmp|com|clmul|mov[dq]$|extr|insr") &&
           !text_starts(own + (*own == 'v'), built + (*built == 'v'));
}

// Bytes that were copied must be the instruction that is written beside them, and must not depend on where
// they were.
static const char *wrong_bytes(Arena *arena, const PastedRow *row, const Instruction *built, int bits) {
    InstructionText written = pasted_text_split(arena, row->line.text),
                    actual = pasted_text_split(arena, built->text);
    if (built->target)
        return "this branch's target cannot be read; write its address or a label";
    if (strstr(actual.operands, "[rip") && !text_among(actual.mnemonic, "lea nop"))
        return "these bytes refer to a variable of the program that they were copied from; declare it in "
               "`data`, delete the bytes, and write its name as `[rip + NAME]`";
    if (text_starts(written.mnemonic, "nop") || text_equal(actual.mnemonic, "nop") ||
        strchr(written.operands, '<'))
        return NULL;
    if (is_other_mnemonic(arena, &written, &actual) ||
        pasted_number_differs(written.operands, actual.operands) ||
        arch_registers_named(written.operands) & ~arch_registers_named(built->text))
        return arena_format(
            arena, "as %d-bit code, this line's bytes are `%s`; delete them if the text is what should run%s",
            bits, built->text, bits == 64 ? ", or set bits = 32 if it is 32-bit code" : "");
    return NULL;
}

// `placed` is the last row with an address before this one, and `distance` the bytes built since its start.
static const char *wrong_address(Arena *arena, const PastedRow *row, const PastedRow *placed,
                                 uint64_t distance) {
    if (row->line.address - placed->line.address == distance)
        return NULL;
    if (!row->line.text)
        return "this branch goes to an address that is not in the pasted code; paste its target too, into "
               "`helpers` if it is outside the loop";
    return arena_format(arena,
                        "the instructions from address %" PRIx64 " take %" PRIu64
                        " bytes, so they end at %" PRIx64
                        " and not here; is a line missing, or is one of them source?",
                        placed->line.address, distance, placed->line.address + distance);
}

static bool check_part(Arena *arena, const ParsedAssembly *assembly, Part part, const Listing *listing,
                       Error *error) {
    const ParsedPart *parsed = &assembly->parts[part];
    const Instruction *built = listing->instructions, *end = built + listing->count;
    const PastedRow *placed = NULL, *previous = NULL;
    uint64_t distance = 0;
    while (built < end && built->part != part)
        built++;
    for (size_t i = 0; i < parsed->count; i++) {
        const PastedRow *row = parsed->lines[i].pasted;
        const char *cause = NULL;
        if (!row)
            continue;
        // Between neighbours that both have addresses, the first one's length says it all.
        if (row->line.style && placed && (placed != previous || !row->line.text))
            cause = wrong_address(arena, row, placed, distance);
        if (row->line.style) {
            placed = row;
            distance = 0;
        }
        const Instruction *first = built;
        size_t size = 0;
        while (row->line.text && built < end && built->part == part &&
               (row->padding ? size < row->length : !size))
            size += built++->size;
        if (!cause && size && row->length && size != row->length)
            cause = wrong_length(arena, row, first, size, assembly->kernel->bits);
        if (!cause && size && row->copied)
            cause = wrong_bytes(arena, row, first, assembly->kernel->bits);
        if (cause)
            return REFUSE_LINE(assembly, row->written, error, "%s", cause);
        distance += size;
        previous = row;
    }
    return true;
}

bool pasted_check(Arena *arena, const ParsedAssembly *assembly, const Listing *built, Error *error) {
    for (Part part = 0; part < PART_COUNT; part++)
        if (!check_part(arena, assembly, part, built, error))
            return false;
    return true;
}

static bool has_name(const char *code, const char *name) {
    for (size_t length; *code; code += length ? length : 1)
        if ((length = strspn(code, NAME_CHARACTERS)) == strlen(name) && text_starts(code, name))
            return true;
    return false;
}

int pasted_check_find_use(const Kernel *kernel, const char *name) {
    Arena arena = {0};
    ParsedAssembly assembly;
    int line = 0;
    bool parsed = parse_assembly(&arena, kernel, 0, &assembly, &(Error){0});
    for (Part part = 0; parsed && part < PART_COUNT; part++)
        for (size_t i = 0; !line && i < assembly.parts[part].count; i++)
            if (has_name(assembly.parts[part].lines[i].code, name))
                line = origin_of_line(&assembly, assembly.parts[part].lines[i].written);
    arena_free(&arena);
    return line;
}
