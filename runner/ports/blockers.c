// Inserts blockers into an x86 loop. It works from the disassembly, so macros and syntax do not matter.
#include "ports/blockers.h"

#include "arch/decode.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const blocker_names[BLOCKER_COUNT] = {
    "slots", "alu", "mul", "shift", "branch", "load", "store", "fadd", "fmul", "shuffle", "store in one line",
    "jump"};

// The blockers' instructions. D and S stand for general registers that the kernel does not use, V and W for
// such vector registers, and P for the stack pointer.
static const struct {
    const char *forms[2]; // used in turn
    bool sets_flags;
} blockers[BLOCKER_COUNT] = {
    [UNIT_SLOTS] = {{".byte 0x0f, 0x1f, 0x00"}}, // a NOP of three bytes
    [UNIT_ALU] = {{"mov D, 1"}},
    [UNIT_MUL] = {{"imul D, S, 3"}, true},
    [UNIT_SHIFT] = {{"rorx D, S, 3"}},
    [UNIT_BRANCH] = {{"cmp S, S; .byte 0x75, 0"}, true}, // a jne that is never taken
    [UNIT_LOAD] = {{"mov D, [P + 0x8800]"}},
    [UNIT_STORE] = {{"mov [P + 0x8900], S", "mov [P + 0x8940], S"}},
    [UNIT_FADD] = {{"vaddps V, W, W"}},
    [UNIT_FMUL] = {{"vmulps V, W, W"}},
    [UNIT_SHUFFLE] = {{"vshufps V, W, W, 0"}},
    [BLOCKER_STORE_ONE_LINE] = {{"mov [P + 0x8900], S"}},
    [BLOCKER_JUMP] = {{".byte 0xeb, 0"}}, // a jmp to the next instruction
};

typedef struct {
    const Instruction *first, *end;
    int general[2], vector[2]; // free registers, or -1
    bool reads_carry;          // some instruction of the loop may read the carry flag
} LoopBody;

static bool has_mnemonic(const Instruction *instruction, const char *mnemonics) {
    char word[16] = "";
    size_t length = strcspn(instruction->text, " ");
    memcpy(word, instruction->text, length < sizeof word ? length : 0);
    return text_among(word, mnemonics);
}

static bool reads_flags(const Instruction *instruction) {
    return instruction->flow == FLOW_BRANCH ||
           text_match(NULL, instruction->text, "^(lock )?(f?cmov|set|adc|adox|sbb|rc[lr]|pushf|lahf|cmc)",
                      NULL, 0);
}

static void find_free_registers(const Program *program, LoopBody *loop) {
    const Kernel *kernel = program->kernel;
    const Listing *listing = &program->images->listing;
    // The registers that are in use. 32-bit code has only eight vector registers.
    RegisterSet general = 1U << program->counters[0], vector = kernel->bits == 32 ? ~0xffU : 0;
    for (const Instruction *at = listing->instructions; at < listing->instructions + listing->count; at++) {
        if (at->part != PART_SETUP) // a register that only the setup uses is dead in the loop
            general |= arch_registers_used(at->bytes, at->size, kernel->bits, at->text);
        for (const char *name = strstr(at->text, "mm"); name; name = strstr(name + 1, "mm"))
            vector |= 1U << (strtoul(name + 2, NULL, 10) % 32);
    }
    for (size_t i = 0; i < kernel->expected_count; i++)
        general |= 1U << program->checks[i].index;
    for (size_t i = 0; i < kernel->data_count; i++)
        general |= kernel_cursor(kernel, i) < 0 ? 0 : 1U << kernel_cursor(kernel, i);
    for (int i = 0, candidate = 15; i < 2; i++) {
        loop->general[i] = arch_free_register(general, kernel->bits);
        general |= loop->general[i] < 0 ? 0 : 1U << loop->general[i];
        while (candidate >= 0 && vector >> candidate & 1)
            candidate--;
        loop->vector[i] = candidate >= 0 ? candidate-- : -1;
    }
}

static LoopBody loop_body_of(const Program *program) {
    const Listing *listing = &program->images->listing;
    LoopBody loop = {.first = listing->instructions};
    while (loop.first->part != PART_LOOP)
        loop.first++;
    for (loop.end = loop.first;
         loop.end < listing->instructions + listing->count && loop.end->part == PART_LOOP; loop.end++)
        loop.reads_carry |= reads_flags(loop.end) && !has_mnemonic(loop.end, "je jne jl jle jg jge js jns");
    find_free_registers(program, &loop);
    return loop;
}

size_t blockers_loop_length(const Program *program) {
    LoopBody loop = loop_body_of(program);
    return (size_t)(loop.end - loop.first);
}

// Whether the instruction may need the branch units or, for any other `unit`, may access memory.
static bool may_use(const Instruction *instruction, Blocker unit) {
    if (unit == UNIT_BRANCH)
        return instruction->flow != FLOW_NEXT;
    bool implicit = instruction->flow == FLOW_CALL || instruction->flow == FLOW_RETURN ||
                    has_mnemonic(instruction, "push pop");
    return implicit ||
           (strchr(instruction->text, '[') && !strstr(instruction->text, "nop") &&
            !has_mnemonic(instruction, "lea")) ||
           strstr(instruction->text, "s:0x");
}

// Issue slots get a limit only in a loop with calls. A call leaves slots empty that blockers cannot fill, and
// those would otherwise be read as the loop's own µops.
double blockers_max_uops(const Program *program, Blocker unit) {
    const Listing *listing = &program->images->listing;
    double own = 0, helpers = 0, calls = 0;
    for (const Instruction *at = listing->instructions; at < listing->instructions + listing->count; at++) {
        double uses = unit == UNIT_SLOTS ? 1 + (at->flow == FLOW_CALL) : may_use(at, unit);
        own += at->part == PART_LOOP ? uses : 0;
        helpers += at->part == PART_HELPERS ? uses : 0;
        calls += at->part == PART_LOOP && at->flow == FLOW_CALL;
    }
    bool limited =
        unit == UNIT_BRANCH || unit == UNIT_LOAD || unit == UNIT_STORE || (unit == UNIT_SLOTS && calls > 0);
    return limited ? own + calls * helpers : INFINITY;
}

static uint64_t end_address(const LoopBody *loop) {
    return loop->end[-1].address + loop->end[-1].size;
}

static bool is_inside(const LoopBody *loop, uint64_t address) {
    return address >= loop->first->address && address <= end_address(loop);
}

// The address that a rip-relative operand refers to, which objdump gives in a comment; or 0.
static uint64_t relative_target(const Instruction *instruction) {
    const char *comment = strstr(instruction->text, "ip+") ? strstr(instruction->text, "# ") : NULL;
    return comment ? strtoull(comment + 2, NULL, 16) : 0;
}

// Whether every flag is overwritten, from here on, before any is read.
static bool flags_are_dead(const LoopBody *loop, const Instruction *at) {
    for (; at < loop->end && !reads_flags(at) && at->flow == FLOW_NEXT; at++)
        if (has_mnemonic(at, "add sub cmp test and or xor neg") ||
            (!loop->reads_carry && has_mnemonic(at, "inc dec")))
            return true;
    return false;
}

// Whether blockers may go before this instruction. It must run exactly once in every trip, and must not be a
// branch, which could be fused with the compare before it. Blockers that set flags also need the flags to be
// dead.
static bool is_insertion_point(const LoopBody *loop, const Instruction *at, Blocker blocker) {
    for (const Instruction *earlier = loop->first; earlier < at; earlier++)
        if (earlier->flow != FLOW_CALL && earlier->target > at->address)
            return false;
    return (at->flow != FLOW_BRANCH || at == loop->first) &&
           (!blockers[blocker].sets_flags || flags_are_dead(loop, at));
}

static size_t count_insertion_points(const LoopBody *loop, Blocker blocker) {
    size_t count = 0;
    for (const Instruction *at = loop->first; at < loop->end; at++)
        count += is_insertion_point(loop, at, blocker);
    return count;
}

static const char *obstacle_in_code(const Listing *listing, const LoopBody *loop) {
    if (loop->end[-1].target != loop->first->address)
        return "the loop does not end with a branch to its first instruction";
    for (const Instruction *at = listing->instructions; at < listing->instructions + listing->count; at++) {
        bool in_loop = at->part == PART_LOOP, jumps = at->flow == FLOW_BRANCH || at->flow == FLOW_JUMP;
        if (is_inside(loop, relative_target(at)) || (jumps && !at->target) ||
            (at->target && is_inside(loop, at->target) != (in_loop && jumps)))
            return "blockers would move code whose address the kernel depends on";
        if (in_loop && jumps && at + 1 < loop->end && at->target <= at->address)
            return "the loop has another inside it, so blockers would run an unknown number of times";
        if (in_loop && (has_mnemonic(at, "loop loope loopne jecxz jrcxz (bad) .byte") ||
                        text_match(NULL, at->text, "^[a-z]+ [re]sp,", NULL, 0)))
            return "the loop sets the stack pointer, or has an instruction that cannot be moved";
    }
    return NULL;
}

const char *blockers_obstacle(const Program *program, Blocker blocker) {
    const Image *image = program->images;
    const char *form = blockers[blocker].forms[0];
    for (const Segment *segment = image->segments; segment < image->segments + image->segment_count;
         segment++)
        if (segment->part == PART_COUNT &&
            (segment->listed || (segment->address >= image->code_end && segment->size)))
            return "the kernel has sections of its own, which blockers would move";
    LoopBody loop = loop_body_of(program);
    const char *obstacle = obstacle_in_code(&image->listing, &loop);
    if (obstacle)
        return obstacle;
    if ((strchr(form, 'D') && loop.general[0] < 0) || (strchr(form, 'V') && loop.vector[1] < 0))
        return "the kernel leaves no register free for blockers";
    return count_insertion_points(&loop, blocker) ? NULL
                                                  : "the kernel's flags are live wherever a blocker could go";
}

static void add_blocker(Buffer *text, const LoopBody *loop, int bits, const char *form) {
    // With no second register, the stack pointer is read in its place.
    int source = loop->general[1] >= 0 ? loop->general[1] : arch.stack_register;
    for (; *form; form++) {
        if (*form == 'D')
            buffer_text(text, arch_register_name(loop->general[0], 32));
        else if (*form == 'S')
            buffer_text(text, arch_register_name(source, 32));
        else if (*form == 'P')
            buffer_text(text, arch_register_name(arch.stack_register, bits));
        else if (*form == 'V')
            buffer_format(text, "xmm%d", loop->vector[0]);
        else if (*form == 'W')
            buffer_format(text, "xmm%d", loop->vector[1]);
        else
            buffer_add(text, form, 1);
    }
    buffer_text(text, "\n");
}

static void add_bytes(Buffer *text, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        buffer_format(text, "%s%d%s", i % 64 ? "," : ".byte ", bytes[i],
                      i % 64 == 63 || i + 1 == count ? "\n" : "");
}

// Writes the instruction as its own bytes, except for what depends on its address. A jump or branch is
// assembled again, to a label. The displacement of a call or of a rip-relative operand is computed again.
static void add_instruction(Buffer *text, const Instruction *instruction) {
    if (instruction->target && instruction->flow != FLOW_CALL) {
        int mnemonic_length = (int)(strstr(instruction->text, "0x") - instruction->text);
        buffer_format(text, "%.*sat_%" PRIx64 "\n", mnemonic_length, instruction->text, instruction->target);
        return;
    }
    uint64_t target = instruction->target ? instruction->target : relative_target(instruction);
    uint32_t displacement = (uint32_t)(target - instruction->address - instruction->size);
    const uint8_t *found =
        target ? memmem(instruction->bytes + 1, instruction->size - 1U, &displacement, sizeof displacement)
               : NULL;
    size_t before = found ? (size_t)(found - instruction->bytes) : instruction->size;
    add_bytes(text, instruction->bytes, before);
    if (found) {
        buffer_format(text, ".long 0x%" PRIx64 " - . - %zu\n", target, instruction->size - before);
        add_bytes(text, found + sizeof displacement, instruction->size - before - sizeof displacement);
    }
}

// The loop's source, with `count` blockers spread evenly over its insertion points.
static const char *loop_with_blockers(Arena *arena, const Program *program, Blocker blocker, size_t count) {
    LoopBody loop = loop_body_of(program);
    Buffer text = {0};
    const char *const *forms = blockers[blocker].forms;
    size_t points = count_insertion_points(&loop, blocker), points_passed = 0, added = 0;
    for (const Instruction *at = loop.first; at < loop.end; at++) {
        buffer_format(&text, "at_%" PRIx64 ":\n", at->address);
        if (points && is_insertion_point(&loop, at, blocker)) {
            points_passed++;
            for (; added < count * points_passed / points; added++)
                add_blocker(&text, &loop, program->kernel->bits, forms[forms[1] ? added % 2 : 0]);
        }
        add_instruction(&text, at);
    }
    buffer_format(&text, "at_%" PRIx64 ":\n", end_address(&loop));
    return buffer_finish(&text, arena);
}

// The parts other than the loop keep their sizes, and therefore their addresses, so their linked bytes are
// still right.
Kernel blockers_insert(Arena *arena, const Program *program, Blocker blocker, size_t count) {
    const Image *image = program->images;
    Kernel kernel = *program->kernel;
    for (const Segment *segment = image->segments; segment < image->segments + image->segment_count;
         segment++) {
        Buffer text = {0};
        if (segment->part != PART_LOOP && segment->part != PART_COUNT) {
            add_bytes(&text, segment->bytes, segment->own_size);
            kernel.parts[segment->part] = buffer_finish(&text, arena);
        }
    }
    kernel.parts[PART_LOOP] = loop_with_blockers(arena, program, blocker, count);
    kernel.form = FORM_LOOP;
    kernel.iterations /= kernel.unroll;
    kernel.expected_iterations /= kernel.unroll;
    // The bytes already have the effect of every field that changes code.
    for (const KernelField *field = kernel_field_table; field < kernel_field_table + kernel_field_count;
         field++)
        if (field->effect == CHANGES_CODE)
            kernel_field_set(&kernel.fields, field, kernel_field_unset(field));
    kernel.bits = image->bits;
    kernel.count = arch_register_name(program->counters[0], kernel.bits);
    kernel.expected_length = 0;
    kernel.expected_bytes = NULL;
    kernel.per = 1;
    return kernel;
}
