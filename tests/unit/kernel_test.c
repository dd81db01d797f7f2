// The fields of a kernel: Lua and C declare the same ones, and the hashes in run folders stay valid.
#include "base/hash.h"
#include "base/text.h"
#include "code/translate.h"
#include "notebook/notebook.h"
#include "notebook/state.h"
#include "notebook/tables.h"
#include "worker/shared_memory.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

static Arena arena;

// The kernel that a script declares with these fields, as it resolves on x86.
static Kernel resolve(const char *fields) {
    char *text = arena_format(&arena, "measure 'm' { kernels = { kernel 'k' { %s } } }", fields);
    Properties info = {0};
    properties_set(&arena, &info, "arch", "x86_64");
    Catalog catalog = tables_load(&arena);
    NotebookSource source = {
        .path = "test.lua", .contents = {text, strlen(text)}, .info = &info, .catalog = &catalog};
    Notebook notebook;
    Measurement measurement;
    Kernel *kernels = NULL;
    Error error;
    bool planned = notebook_open(&arena, &source, &notebook, &error) &&
                   notebook_plan(&notebook, 0, &arena, &measurement, &kernels, &error);
    notebook_close(&notebook);
    if (!planned)
        fail_msg("%s", error.message);
    return planned ? kernels[0] : (Kernel){0};
}

// Run folders store these hashes as `plan_hash`. If one changes, those folders no longer open.
static void stored_hashes_stay_the_same(void **state) {
    static const struct {
        const char *hash, *fields;
    } cases[] = {
        {"cfd11f98ce346c8f", "body = 'nop'"},
        {"c603e67045ec721c",
         "body = 'nop', unroll = 8, offset = 17, stack_offset = 24, threads = 2, per = 2.5"},
        {"c1d80037a0269d35",
         "loop = 'nop', count = 'ecx', bits = 32, helpers = 'ret', setup = 'a', teardown = 'b'"},
        {"c17234c3f1b5e610", "body = 'nop', syntax = 'att', ssbd = false, cold = 'data', iterations = 4"},
        {"c6ee72da0e5438f2",
         "body = 'nop', syntax = 'nasm', ssbd = true, cold = 'code', iterations = 4, call = 3"},
        {"c2026a13f6de5913", "body = 'nop', syntax = 'listing', cold = 'all', iterations = 1 << 40"},
        {"cfd11f98ce346c8f", "body = 'nop', cold = false, requires = { 'sse2' }, expect = { rax = 0 }"},
        {"c23e44c1f4d41d78", "c = 'int x;'"},
        {"c2cdef954ecd9d3a", "c = 'int x;', cc = 'clang', cflags = ''"},
        {"c7679c3405745c45", "aarch64 = { body = 'nop' }"},
        {"c2c43e5582f4491f",
         "body = 'nop', data = { ring = { size = 8192, fill = chase(64), cursor = 'rsi' },"
         "text = { size = 64, fill = bytes('ab'), align = 64, offset = 8, huge = true } }"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Kernel kernel = resolve(cases[i].fields);
        assert_string_equal(hash_name(&arena, kernel_hash(&kernel)), cases[i].hash);
    }
}

// Pushes the rows of lua/kernel_fields.lua. They call nothing of the module `native`, so it can be empty.
static lua_State *open_lua_rows(void) {
    lua_State *lua = state_open();
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_newtable(lua);
    lua_setfield(lua, -2, "native");
    state_require(lua, "kernel_fields");
    return lua;
}

static const KernelField *find_c_row(const char *name) {
    for (size_t i = 0; i < kernel_field_count; i++)
        if (text_equal(kernel_field_table[i].name, name))
            return &kernel_field_table[i];
    return NULL;
}

// notebook_plan itself refuses a value whose type or word the C row does not know.
static void lua_and_c_have_the_same_plain_fields(void **state) {
    lua_State *lua = open_lua_rows();
    const char *lua_names = "";
    (void)state;
    for (size_t i = 0; i < lua_rawlen(lua, -1); i++) {
        list_item(lua, i);
        const char *name = field_text(lua, &arena, "name");
        if (!field_boolean(lua, "special")) {
            if (!find_c_row(name))
                fail_msg("runner/records/kernel_fields.h has no row for `%s`", name);
            lua_names = arena_format(&arena, "%s %s", lua_names, name);
        }
        lua_pop(lua, 1);
    }
    state_close(lua);
    for (size_t i = 0; i < kernel_field_count; i++)
        if (!text_among(kernel_field_table[i].name, lua_names))
            fail_msg("lua/kernel_fields.lua has no plain row for `%s`", kernel_field_table[i].name);
}

static void defaults_in_lua_are_the_unset_values_in_c(void **state) {
    Kernel kernel = resolve("body = 'nop'");
    (void)state;
    for (size_t i = 0; i < kernel_field_count; i++)
        if (kernel_field_hash(&kernel.fields, &kernel_field_table[i]) != 0)
            fail_msg("the `default` of `%s` in Lua is not its .unset in C", kernel_field_table[i].name);
}

static void every_field_changes_the_hash_and_only_some_the_translation(void **state) {
    const Kernel plain = resolve("body = 'nop'");
    (void)state;
    for (size_t i = 0; i < kernel_field_count; i++) {
        const KernelField *field = &kernel_field_table[i];
        Kernel changed = plain;
        KernelFieldValue other = {.integer = field->unset == 0, .number = field->unset + 1, .text = "other"};
        kernel_field_set(&changed.fields, field, other);
        bool same_translation = translate_key(&changed, 0) == translate_key(&plain, 0);
        if (kernel_hash(&changed) == kernel_hash(&plain) || same_translation != (field->effect == SAME_CODE))
            fail_msg("%s", field->name);
    }
}

// A worker maps the shared memory at another address than the runner, and sees none of the runner's heap.
static void fields_reach_the_worker(void **state) {
    Kernel kernel = resolve("c = '', cflags = '-O3', stack_offset = 24");
    Program program = {.kernel = &kernel, .images = &(Image){0}, .counters = &(int){0}};
    int descriptor;
    Error error;
    (void)state;
    SharedMemory *runner =
        shared_memory_create(&(JobList){&program, 1, &(Passes){0}, TRACE_NOTHING, 1}, &descriptor, &error);
    SharedMemory *worker = shared_memory_attach(descriptor);
    Job *job = SHARED_AT(worker, Job, worker->jobs);
    job_attach_texts(worker, job);
    assert_int_equal(job->fields.stack_offset, 24);
    assert_null(job->fields.count);
    assert_string_equal(job->fields.cflags, "-O3");
    assert_in_range((uintptr_t)job->fields.cflags, (uintptr_t)worker, (uintptr_t)worker + worker->bytes);
    munmap(worker, worker->bytes);
    shared_memory_destroy(runner, descriptor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stored_hashes_stay_the_same),
        cmocka_unit_test(lua_and_c_have_the_same_plain_fields),
        cmocka_unit_test(defaults_in_lua_are_the_unset_values_in_c),
        cmocka_unit_test(every_field_changes_the_hash_and_only_some_the_translation),
        cmocka_unit_test(fields_reach_the_worker),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
