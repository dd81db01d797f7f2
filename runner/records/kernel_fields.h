// The plain fields of a kernel: those that hold one number, boolean, text or choice.
#pragma once

#include "arch/arch.h"

#include <stddef.h>

typedef enum { SSBD_UNSET, SSBD_OFF, SSBD_ON } Ssbd;
// Seeds 0 to 3, 4 to 7 and so on form blocks of layouts; see linking/arrange.c.
enum { NO_LAYOUT = -1, LAYOUTS_IN_BLOCK = 4 };
enum { COLD_DATA = 1, COLD_CODE = 2 }; // the bits of `cold`

// Whether a field changes what the assembler or the compiler produces. Points that differ only in SAME_CODE
// fields are assembled once.
typedef enum { SAME_CODE, CHANGES_CODE } KernelFieldEffect;

// One row for each plain field of lua/kernel_fields.lua; docs/kernels.md says what they mean. A row makes
// the field a member of Kernel and of the worker's job->fields, reads it from Lua, and hashes it.
//
// The columns are the C type, the name and the effect, and then any of:
//   .unset    the value if the script does not set the field. It is 0 by default, and NULL for text.
//   .choices  the script's words for the values 0, 1, 2 and so on, if the field is a choice.
// The type is bool, double, const char *, an integer type or an enum.
#define KERNEL_FIELDS(FIELD)                                                 \
    FIELD(Syntax, syntax, CHANGES_CODE, .choices = "intel att nasm listing") \
    FIELD(int, bits, CHANGES_CODE, .unset = 64)                              \
    FIELD(uint64_t, unroll, CHANGES_CODE, .unset = 1)                        \
    FIELD(uint64_t, offset, CHANGES_CODE)                                    \
    FIELD(const char *, count, CHANGES_CODE)                                 \
    FIELD(const char *, latency, CHANGES_CODE)                               \
    FIELD(const char *, throughput, CHANGES_CODE)                            \
    FIELD(const char *, from, CHANGES_CODE)                                  \
    FIELD(const char *, to, CHANGES_CODE)                                    \
    FIELD(const char *, cc, CHANGES_CODE)                                    \
    FIELD(const char *, cflags, CHANGES_CODE)                                \
    FIELD(const char *, link, CHANGES_CODE) /* one item to a line */         \
    FIELD(const char *, place, SAME_CODE)                                    \
    FIELD(int64_t, layout, SAME_CODE, .unset = NO_LAYOUT)                    \
    FIELD(uint64_t, stack_offset, SAME_CODE)                                 \
    FIELD(uint64_t, threads, SAME_CODE, .unset = 1)                          \
    FIELD(uint64_t, iterations, SAME_CODE) /* 0: the runner chooses */       \
    FIELD(uint64_t, call, SAME_CODE)       /* 0: every call is timed */      \
    FIELD(double, per, SAME_CODE, .unset = 1)                                \
    FIELD(Ssbd, ssbd, SAME_CODE, .choices = "nil false true")                \
    FIELD(unsigned, cold, SAME_CODE, .choices = "false data code all")

#define KERNEL_FIELD_MEMBER(type, name, ...) type name;

typedef struct {
    KERNEL_FIELDS(KERNEL_FIELD_MEMBER)
} KernelFields;

typedef enum { FIELD_INTEGER, FIELD_NUMBER, FIELD_BOOLEAN, FIELD_TEXT } KernelFieldKind;

// A row of KERNEL_FIELDS as data, for code that goes through all the fields.
typedef struct {
    const char *name;
    size_t offset, bytes; // of its member in KernelFields
    KernelFieldKind kind; // a choice is a FIELD_INTEGER
    KernelFieldEffect effect;
    double unset;
    const char *choices;
} KernelField;

extern const KernelField kernel_field_table[];
extern const size_t kernel_field_count;

// The value of any field. Only the member for the field's kind counts; a boolean is an integer.
typedef struct {
    int64_t integer;
    double number;
    const char *text;
} KernelFieldValue;

KernelFieldValue kernel_field_get(const KernelFields *fields, const KernelField *field);
void kernel_field_set(KernelFields *fields, const KernelField *field, KernelFieldValue value);
// The value that the field has if the script does not set it.
KernelFieldValue kernel_field_unset(const KernelField *field);
// The value that `word` stands for among the field's choices, or -1.
int kernel_field_choice(const KernelField *field, const char *word);
// Hashes the field's name and value. The result is 0 if the value is the unset one.
uint64_t kernel_field_hash(const KernelFields *fields, const KernelField *field);
