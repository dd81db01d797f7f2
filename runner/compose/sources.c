// Resolves the kernels of a stored run again, and shows each distinct source once, with the kernels that use
// it.
#include "compose/sources.h"

#include "base/budget.h"
#include "base/hash.h"
#include "base/text.h"
#include "compose/source_settings.h"
#include "compose/source_text.h"
#include "document/wording.h"

#include <string.h>

enum {
    MAX_SOURCES = 200,
    MAX_USES = 32,
    MAX_NAMES_IN_HEADING = 4,
    MAX_LINES_OF_C = 200,
    MAX_LINES_OF_PART = 60
};

// A kernel that has a source. The same kernel may be in several measurements.
typedef struct {
    const char *name, *settings;
    const char *measurements;
    size_t measurement_count;
} SourceUse;

typedef struct {
    const char *text, *language;
    const char *declared_at; // NULL unless the text was cut
    SourceUse uses[MAX_USES];
    size_t use_count;
} SharedSource;

typedef struct {
    Arena *arena;
    bool with_assembly;
    SharedSource *sources[MAX_SOURCES];
    size_t source_count;
    Map by_hash;
    size_t left_out;   // kernels for which there is no room
    size_t unresolved; // measurements whose kernels the script no longer gives
    const char *first_unresolved;
    bool has_c, has_32_bit_c, has_body;
} SourceChapter;

static const Kernel *nth_kernel(const KernelSweep *sweep, size_t n) {
    return &sweep->kernels[sweep->indexes[n]];
}

static bool same_source(const Kernel *a, const Kernel *b) {
    for (Part part = 0; part < PART_COUNT; part++)
        if (a->parts[part] != b->parts[part] && !text_equal(a->parts[part], b->parts[part]))
            return false;
    return a->form == b->form;
}

static size_t source_bytes(const Kernel *kernel) {
    size_t bytes = 0;
    for (Part part = 0; part < PART_COUNT; part++)
        bytes += kernel->parts[part] ? strlen(kernel->parts[part]) : 0;
    return bytes;
}

// The point whose source is shown. A sweep often starts with none of what it adds, so the second source is
// shown if it is longer than the first.
static size_t choose_point(const KernelSweep *sweep, bool *varies) {
    size_t other = 1;
    while (other < sweep->count && same_source(nth_kernel(sweep, 0), nth_kernel(sweep, other)))
        other++;
    *varies = other < sweep->count;
    return *varies && source_bytes(nth_kernel(sweep, other)) > source_bytes(nth_kernel(sweep, 0)) ? other : 0;
}

// NULL if the source is new and the chapter is full.
static SharedSource *find_source(SourceChapter *chapter, const Kernel *kernel) {
    Arena *arena = chapter->arena;
    uint64_t hash = hash_number(hash_text(HASH_START, source_text_language(kernel)), kernel->form);
    for (Part part = 0; part < PART_COUNT; part++)
        hash = hash_text(hash, kernel->parts[part]);
    SharedSource *source = map_get(&chapter->by_hash, hash);
    if (source || chapter->source_count == MAX_SOURCES)
        return source;
    bool cut;
    source = chapter->sources[chapter->source_count++] = NEW(arena, SharedSource, 1);
    source->text =
        source_text(arena, kernel, kernel->form == FORM_C ? MAX_LINES_OF_C : MAX_LINES_OF_PART, &cut);
    source->language = source_text_language(kernel);
    source->declared_at = cut ? arena_format(arena, "%s:%d", kernel->file->path, kernel->line) : NULL;
    *map_slot(arena, &chapter->by_hash, hash) = source;
    return source;
}

// False if there is no room for it.
static bool add_use(Arena *arena, SharedSource *source, SourceUse use) {
    for (SourceUse *known = source->uses; known < source->uses + source->use_count; known++) {
        if (text_equal(known->name, use.name) && text_equal(known->settings, use.settings)) {
            if (++known->measurement_count <= MAX_NAMES_IN_HEADING)
                known->measurements = arena_format(arena, "%s, %s", known->measurements, use.measurements);
            return true;
        }
    }
    if (source->use_count == MAX_USES)
        return false;
    source->uses[source->use_count++] = use;
    return true;
}

static void add_kernel(SourceChapter *chapter, const KernelSweep *sweep, const char *measurement) {
    Arena *arena = chapter->arena;
    bool varies;
    size_t shown = choose_point(sweep, &varies);
    const Kernel *kernel = nth_kernel(sweep, shown);
    SharedSource *source = find_source(chapter, kernel);
    if (!source) {
        chapter->left_out++;
        return;
    }
    const char *settings = source_settings(arena, sweep, !chapter->with_assembly);
    if (varies)
        settings = arena_format(arena, "%s%sthe source varies, and is shown at %s", settings,
                                *settings ? "; " : "", source_settings_point(arena, sweep, shown));
    const char *name = sweep->measurement->points[sweep->indexes[0]].kernel;
    chapter->left_out += !add_use(arena, source, (SourceUse){name, settings, measurement, 1});
    chapter->has_body |= kernel->form == FORM_BODY;
    for (size_t n = 0; n < sweep->count; n++) {
        chapter->has_c |= nth_kernel(sweep, n)->form == FORM_C;
        chapter->has_32_bit_c |= nth_kernel(sweep, n)->form == FORM_C && nth_kernel(sweep, n)->bits == 32;
    }
}

// A script's functions can have state, and so give other kernels now than when they were measured.
static bool is_as_measured(const Measurement *planned, const Measurement *stored) {
    for (size_t i = 0; planned->point_count == stored->point_count && i < stored->point_count; i++)
        if (!text_equal(planned->points[i].plan_hash, stored->points[i].plan_hash))
            return false;
    return planned->point_count == stored->point_count;
}

static bool is_all_skipped(const Measurement *measurement) {
    for (size_t i = 0; i < measurement->point_count; i++)
        if (measurement->points[i].status != STATUS_SKIPPED)
            return false;
    return true;
}

static void add_measurement(SourceChapter *chapter, NotebookResults *notebook, size_t index,
                            const char *name) {
    const Measurement *stored = notebook->measurements[index];
    if (is_all_skipped(stored))
        return;
    Arena scratch = {0};
    Measurement planned;
    Kernel *kernels;
    Error error;
    if (!notebook_plan(&notebook->evaluated, index, &scratch, &planned, &kernels, &error) ||
        !is_as_measured(&planned, stored)) {
        if (!chapter->unresolved++)
            chapter->first_unresolved = name;
        arena_free(&scratch);
        return;
    }
    size_t *indexes = NEW(&scratch, size_t, planned.point_count);
    KernelSweep sweep = {&planned, kernels, indexes, 0};
    for (size_t i = 0; i < planned.point_count; i++) {
        if (stored->points[i].status != STATUS_SKIPPED && !stored->points[i].generated &&
            kernels[i].parts[PART_LOOP] && (chapter->with_assembly || kernels[i].form == FORM_C))
            indexes[sweep.count++] = i;
        bool is_last =
            i + 1 == planned.point_count || planned.points[i + 1].kernel != planned.points[i].kernel;
        if (is_last && sweep.count) {
            add_kernel(chapter, &sweep, name);
            sweep.count = 0;
        }
    }
    arena_free(&scratch);
}

// The distinct names of the source's kernels.
static const char *heading_of(Arena *arena, const SharedSource *source) {
    Buffer text = {0};
    size_t count = 0;
    for (size_t i = 0; i < source->use_count; i++) {
        size_t first = 0;
        while (!text_equal(source->uses[first].name, source->uses[i].name))
            first++;
        if (first == i && ++count <= MAX_NAMES_IN_HEADING)
            buffer_format(&text, "%s\"%s\"", i ? ", " : "", source->uses[i].name);
    }
    if (count > MAX_NAMES_IN_HEADING)
        buffer_format(&text, " and %zu more", count - MAX_NAMES_IN_HEADING);
    return buffer_finish(&text, arena);
}

static const char *note_of(Arena *arena, const SharedSource *source) {
    Buffer text = {0};
    for (const SourceUse *use = source->uses; use < source->uses + source->use_count; use++) {
        buffer_separate(&text, "\n");
        if (source->use_count > 1)
            buffer_format(&text, "\"%s\" in %s", use->name, use->measurements);
        else
            buffer_format(&text, "In %s", use->measurements);
        if (use->measurement_count > MAX_NAMES_IN_HEADING)
            buffer_format(&text, " and %zu more", use->measurement_count - MAX_NAMES_IN_HEADING);
        buffer_format(&text, "%s%s.", *use->settings ? ": " : "", use->settings);
    }
    if (source->declared_at)
        buffer_format(&text, "\nThe whole source comes from %s, which the run folder keeps.",
                      source->declared_at);
    return buffer_finish(&text, arena);
}

// The flags are those that code/translate.c adds.
static const char *introduction(const SourceChapter *chapter, const Properties *info) {
    Buffer text = {0};
    if (chapter->with_assembly)
        sentence_add(&text, "Above each source are the kernels that use it, with those of their settings "
                            "that are not the default");
    if (chapter->has_body)
        sentence_add(&text, "A `body` is repeated `unroll` times in a loop that counts down a free register");
    if (chapter->has_c)
        sentence_add(&text,
                     "To each compiler's command, cyclebook adds `%s-include stdint.h -fno-common` before "
                     "the flags and `-fno-lto -c` after them",
                     text_equal(properties_get(info, "arch"), "aarch64") ? "-mno-outline-atomics " : "");
    if (chapter->has_c)
        sentence_add(&text, "Where it must move functions apart, it also adds `-ffunction-sections`");
    if (chapter->has_32_bit_c)
        sentence_add(&text,
                     "With `bits = 32`, it first adds `-m32 -ffreestanding -fno-pic -fno-stack-protector`");
    return buffer_finish(&text, chapter->arena);
}

static void add_omissions(DocumentBuilder *builder, const SourceChapter *chapter) {
    Arena *arena = builder->arena;
    Buffer text = {0};
    if (chapter->left_out)
        sentence_add(&text, "There is no room here for %s; the run folder keeps the scripts",
                     wording_count(arena, chapter->left_out, "more kernel"));
    if (chapter->unresolved)
        sentence_add(
            &text,
            "No source is shown for %s%s, because the stored script does not give the measured kernels again",
            chapter->first_unresolved,
            chapter->unresolved > 1
                ? arena_format(arena, " and %s",
                               wording_count(arena, chapter->unresolved - 1, "more measurement"))
                : "");
    if (text.length)
        builder_add(builder, BLOCK_NOTE, buffer_finish(&text, arena));
}

void sources_add_chapter(DocumentBuilder *builder, RunResults *results, bool with_assembly) {
    Arena *arena = builder->arena;
    SourceChapter chapter = {.arena = arena, .with_assembly = with_assembly};
    budget_doing("listing the kernels of %s", results->run.folder.path);
    for (size_t i = 0; i < results->notebook_count; i++) {
        NotebookResults *notebook = &results->notebooks[i];
        for (size_t j = 0; j < notebook->evaluated.measurement_count; j++) {
            const char *name = notebook->measurements[j]->name;
            add_measurement(&chapter, notebook, j,
                            results->notebook_count > 1 ? arena_format(arena, "%s/%s", notebook->name, name)
                                                        : name);
        }
    }
    if (!chapter.source_count && !(with_assembly && chapter.unresolved))
        return;
    builder_add(builder, BLOCK_CHAPTER, with_assembly ? "The kernels" : "The C kernels");
    if (chapter.source_count)
        builder_add(builder, BLOCK_PARAGRAPH, introduction(&chapter, &results->run.folder.info));
    for (size_t i = 0; i < chapter.source_count; i++) {
        const SharedSource *source = chapter.sources[i];
        Block *block = builder_add(builder, BLOCK_SOURCE, source->text);
        block->label = heading_of(arena, source);
        block->note = note_of(arena, source);
        block->language = source->language;
        block->column_width = !with_assembly;
    }
    add_omissions(builder, &chapter);
}
