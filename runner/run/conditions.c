// Describes and compares the conditions of measurements.
#include "run/conditions.h"

#include "base/hash.h"
#include "base/text.h"
#include "code/translate.h"
#include "ports/model.h"
#include "run/inputs.h"

#include <string.h>

#define TOOL_PREFIX "tool:"
#define INPUT_PREFIX "input:"
#define MODEL_TOOL "llvm-mca"

// Adds what kernel_hash leaves out, since it decides only whether the kernel runs, and where a layout may
// put its data.
static uint64_t hash_checks(uint64_t hash, const Kernel *kernel) {
    hash = hash_text(hash_text(hash, kernel->skipped), kernel->expected_bytes);
    hash = hash_number(hash_number(hash, kernel->expected_iterations), kernel->expected_length);
    for (size_t i = 0; i < kernel->expected_count; i++)
        hash = hash_number(hash_text(hash, kernel->expected[i].name), kernel->expected[i].value);
    for (size_t i = 0; i < kernel->data_count; i++)
        hash = hash_number(hash, kernel->data[i].shifts);
    return hash;
}

static const char *hash_points(Arena *arena, const Measurement *measurement) {
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < measurement->point_count; i++) {
        hash = hash_text(hash, measurement->points[i].label);
        for (size_t axis = 0; axis < measurement->axis_count; axis++)
            hash = hash_number(hash, measurement->points[i].values[axis]->type);
    }
    return hash_name(arena, hash);
}

static const char *hash_kernels(Arena *arena, const Measurement *measurement, const Kernel *kernels) {
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < measurement->point_count; i++)
        hash = hash_checks(hash_text(hash, measurement->points[i].plan_hash), &kernels[i]);
    return hash_name(arena, hash);
}

// "" is the model of the measuring CPU.
static const char *list_names(Arena *arena, const char *const *names, size_t count) {
    Buffer text = {0};
    for (size_t i = 0; i < count; i++)
        buffer_format(&text, "%s%s", i ? " " : "", *names[i] ? names[i] : "(own)");
    return buffer_finish(&text, arena);
}

static void add_tool(Arena *arena, Properties *conditions, const char *tool) {
    properties_set(arena, conditions, arena_format(arena, TOOL_PREFIX "%s", tool), "");
}

static void add_tools(Arena *arena, const Kernel *kernels, size_t count, Properties *conditions) {
    const Kernel *previous = NULL;
    for (const Kernel *kernel = kernels; kernel < kernels + count; kernel++) {
        if (kernel->skipped || (previous && previous->cc == kernel->cc && previous->syntax == kernel->syntax))
            continue;
        const char *tool = translate_tool(arena, kernel);
        add_tool(arena, conditions, tool ? tool : "cc");
        add_tool(arena, conditions, "as");
        if (kernel->form == FORM_C)
            add_tool(arena, conditions, "ld");
        previous = kernel;
    }
}

Properties conditions_of(Arena *arena, const MeasurementPlan *planned, const Kernel *kernels,
                         const RunOptions *options) {
    const MeasurementSpec *spec = &planned->spec;
    size_t repetitions = options->repetitions ? options->repetitions : spec->repetitions;
    const Property own[] = {
        {"points", hash_points(arena, &planned->measurement)},
        {"kernels", hash_kernels(arena, &planned->measurement, kernels)},
        {"counters", list_names(arena, spec->counters, spec->counter_count)},
        {"models", list_names(arena, spec->models, spec->model_count)},
        {"probes", spec->ports && !options->skip_probe ? "true" : "false"},
        {"repetitions", repetitions ? arena_format(arena, "%zu", repetitions) : ""},
    };
    Properties conditions = {0};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        properties_set(arena, &conditions, own[i].key, own[i].value);
    add_tools(arena, kernels, spec->point_count, &conditions);
    if (spec->ports || spec->model_count)
        add_tool(arena, &conditions, MODEL_TOOL);
    return conditions;
}

void conditions_add_versions(Study *study, Properties *conditions) {
    for (Property *tool = conditions->list; tool < conditions->list + conditions->count; tool++) {
        if (!text_starts(tool->key, TOOL_PREFIX))
            continue;
        const char *name = tool->key + strlen(TOOL_PREFIX);
        tool->value = text_equal(name, MODEL_TOOL) ? model_version() : study_tool_version(study, name);
    }
}

void conditions_add_inputs(Arena *arena, const NotebookPlan *plan, const MeasurementPlan *planned,
                           Properties *conditions) {
    if (!plan->input_count)
        return;
    Map used = {0};
    const char **previous = NULL; // the points of one build share their list
    for (Program *program = planned->programs; program < planned->programs + planned->spec.point_count;
         program++) {
        for (size_t i = 0; program->inputs.list != previous && i < program->inputs.count; i++)
            *map_slot(arena, &used, hash_text(HASH_START, program->inputs.list[i])) = program;
        previous = program->inputs.list;
    }
    for (const InputFile *file = plan->inputs; file < plan->inputs + plan->input_count; file++)
        if (map_get(&used, hash_text(HASH_START, file->path)))
            properties_set(arena, conditions, arena_format(arena, INPUT_PREFIX "%s", file->path),
                           arena_format(arena, "sha256:%s", file->sha256));
}

Words conditions_inputs(Arena *arena, const Properties *conditions) {
    Words paths = {0};
    for (size_t i = 0; i < conditions->count; i++)
        if (text_starts(conditions->list[i].key, INPUT_PREFIX))
            words_add(arena, &paths, conditions->list[i].key + strlen(INPUT_PREFIX));
    return paths;
}

// The paths come from a run folder, so only regular files are read.
static const char *inputs_changed(Arena *arena, const Properties *stored, const SourceTree *tree) {
    Words paths = conditions_inputs(arena, stored);
    for (size_t i = 0; i < paths.count; i++)
        if (!file_is_regular(source_tree_locate(arena, tree, paths.list[i])))
            return arena_format(arena, "%s is missing", paths.list[i]);
    Arena scratch = {0};
    InputFile *files;
    size_t count;
    Error error;
    const char *change = NULL;
    if (!inputs_gather(&scratch, tree, &paths, &files, &count, &error))
        change = arena_text(arena, error.message);
    for (size_t i = 0; !change && i < count; i++)
        if (!text_equal(properties_get(stored, arena_format(&scratch, INPUT_PREFIX "%s", files[i].path)),
                        arena_format(&scratch, "sha256:%s", files[i].sha256)))
            change = arena_format(arena, "%s has changed", files[i].path);
    arena_free(&scratch);
    return change;
}

const char *conditions_changed(Arena *arena, const Properties *stored, const Properties *present,
                               const SourceTree *tree) {
    for (const Property *condition = present->list; condition < present->list + present->count; condition++) {
        if (text_equal(condition->value, properties_get(stored, condition->key)))
            continue;
        return text_starts(condition->key, TOOL_PREFIX)
                   ? arena_format(arena, "%s has another version", condition->key + strlen(TOOL_PREFIX))
                   : arena_format(arena, "the %s have changed", condition->key);
    }
    return inputs_changed(arena, stored, tree);
}
