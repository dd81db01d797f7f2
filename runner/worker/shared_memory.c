// Lays out the memory that is shared with workers.
#include "worker/shared_memory.h"

#include "code/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// The layout is walked twice: with no memory, to learn its size, and then to fill it.
typedef struct {
    char *memory;
    size_t used;
} MemoryLayout;

static Span reserve(MemoryLayout *layout, size_t count, size_t item_bytes) {
    Span span = {align_up(layout->used, _Alignof(max_align_t)), count};
    layout->used = span.distance + count * item_bytes;
    return span;
}

static void put(const MemoryLayout *layout, Span span, size_t index, const void *item, size_t bytes) {
    if (layout->memory && bytes)
        memcpy(layout->memory + span.distance + index * bytes, item, bytes);
}

static Span add(MemoryLayout *layout, const void *items, size_t count, size_t item_bytes) {
    Span span = reserve(layout, count, item_bytes);
    put(layout, span, 0, items, count * item_bytes);
    return span;
}

static Span add_text(MemoryLayout *layout, const char *text) {
    return add(layout, text, strlen(text) + 1, 1);
}

static Span add_field_texts(MemoryLayout *layout, const KernelFields *fields) {
    Span texts = reserve(layout, kernel_field_count, sizeof(Span));
    for (size_t i = 0; i < kernel_field_count; i++) {
        const char *text = kernel_field_get(fields, &kernel_field_table[i]).text;
        Span copy = text ? add_text(layout, text) : (Span){0};
        put(layout, texts, i, &copy, sizeof copy);
    }
    return texts;
}

static JobImage add_image(MemoryLayout *layout, const Image *image, int counter, bool linked) {
    JobImage copy = {.base = image->base,
                     .code_end = image->code_end,
                     .end = image->end,
                     .first_byte = image->first_byte,
                     .empty_entry = image->empty_entry,
                     .counter = counter,
                     .is_unplaced = image->is_unplaced};
    if (!linked) // compiled code writes a register before it reads it
        copy.extra_registers = listing_extra_registers(&image->listing);
    memcpy(copy.entries, image->entries, sizeof copy.entries);
    copy.segments = reserve(layout, image->segment_count, sizeof(JobSegment));
    copy.imports = reserve(layout, image->import_count, sizeof(JobImport));
    for (size_t i = 0; i < image->segment_count; i++) {
        const Segment *segment = &image->segments[i];
        JobSegment item = {segment->address, segment->size,
                           add(layout, segment->bytes, segment->bytes ? segment->size : 0, 1)};
        put(layout, copy.segments, i, &item, sizeof item);
    }
    for (size_t i = 0; i < image->import_count; i++) {
        JobImport item = {image->imports[i].slot, add_text(layout, image->imports[i].name)};
        put(layout, copy.imports, i, &item, sizeof item);
    }
    return copy;
}

static bool reaches_the_system(const Image *image) {
    for (size_t i = 0; i < image->listing.count; i++)
        if (image->listing.instructions[i].flow == FLOW_SYSTEM)
            return true;
    return image->import_count > 0;
}

// Two records hold the last two calls, and the third takes a call that may fail.
enum { TRACE_RECORDS = 3 };

static void add_trace(MemoryLayout *layout, const Image *image, TraceMode mode, Job *job) {
    const Listing *listing = &image->listing;
    job->instructions = reserve(layout, listing->count, sizeof(JobInstruction));
    job->trace_log = reserve(layout, 1, sizeof(TraceLog));
    job->trace_records = reserve(
        layout, TRACE_RECORDS * (listing->count + (mode == TRACE_WITH_SEQUENCE ? TRACE_SEQUENCE_LENGTH : 0)),
        sizeof(uint32_t));
    for (size_t i = 0; i < listing->count; i++) {
        const Instruction *at = &listing->instructions[i];
        JobInstruction item = {.address = (uint32_t)at->address,
                               .size = at->size,
                               .understood = !strstr(at->text, "(bad)") && at->text[0] != '.',
                               .untimed =
                                   at->part == PART_SETUP || at->part == PART_TEARDOWN ||
                                   (at->address >= image->setup_start && at->address < image->setup_end)};
        put(layout, job->instructions, i, &item, sizeof item);
    }
}

TraceRecord job_trace_record(SharedMemory *shared, const Job *job, size_t index) {
    size_t length = job->trace_records.count / TRACE_RECORDS;
    uint32_t *record = SHARED_AT(shared, uint32_t, job->trace_records) + index % TRACE_RECORDS * length;
    return (TraceRecord){record, length > job->instructions.count ? record + job->instructions.count : NULL};
}

// The memory that a kernel can use without asking the system for more.
static uint64_t own_bytes(const Program *program) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < program->images->segment_count; i++)
        bytes += program->images->segments[i].size;
    for (size_t i = 0; i < program->kernel->data_count; i++)
        bytes += program->kernel->data[i].size;
    return bytes;
}

// It is known only for a body or a loop whose one buffer is a chase. Each iteration takes a step at least.
static uint64_t chase_trips(const Kernel *kernel) {
    const Data *data = kernel->data;
    return kernel->data_count == 1 && data->fill == FILL_CHASE && kernel_cursor(kernel, 0) >= 0
               ? data->size / data->stride / kernel->unroll + 1
               : 0;
}

static Job add_job(MemoryLayout *layout, const Program *program, size_t pass_count) {
    const Kernel *kernel = program->kernel;
    Job job = {.fields = kernel->fields,
               .expected_trips = kernel->expected_iterations / kernel->unroll,
               .linked = program->executable,
               .isolated = kernel->call || program->executable || reaches_the_system(program->images),
               .visit = {.iterations = kernel->iterations / kernel->unroll,
                         .call = kernel->call,
                         .cold = kernel->cold != 0,
                         .chase_trips = chase_trips(kernel)}};
    job.solitary =
        job.isolated || kernel->threads > 1 || kernel->cold || own_bytes(program) > LARGE_DATA_BYTES;
    if (!kernel->stack_offset)
        job.fields.stack_offset = layout_shift(kernel->layout, "the stack", 16);
    job.texts = add_field_texts(layout, &kernel->fields);
    job.images = reserve(layout, kernel->threads, sizeof(JobImage));
    job.data = reserve(layout, kernel->data_count, sizeof(JobData));
    job.checks = reserve(layout, kernel->expected_count, sizeof(JobCheck));
    job.kept_samples = reserve(layout, pass_count, sizeof(KeptSamples));
    for (size_t i = 0; i < kernel->threads; i++) {
        JobImage image = add_image(layout, &program->images[i], program->counters[i], job.linked);
        put(layout, job.images, i, &image, sizeof image);
    }
    for (size_t i = 0; i < kernel->data_count; i++) {
        const Data *data = &kernel->data[i];
        JobData item = {program->data[i],
                        data->size,
                        data->stride,
                        data->fill,
                        data->huge,
                        kernel_cursor(kernel, i),
                        add(layout, data->pattern, data->pattern_bytes, 1)};
        put(layout, job.data, i, &item, sizeof item);
        job.visit.data_bytes += data->size;
    }
    for (size_t i = 0; i < kernel->expected_count; i++) {
        JobCheck item = {program->checks[i], add_text(layout, kernel->expected[i].name)};
        put(layout, job.checks, i, &item, sizeof item);
    }
    return job;
}

static void lay_out(MemoryLayout *layout, const JobList *list) {
    const Program *programs = list->programs;
    const Passes *passes = list->passes;
    size_t count = list->count;
    layout->used = align_up(sizeof(SharedMemory), _Alignof(WorkerSlot));
    Span slots = reserve(layout, list->slot_count, sizeof(WorkerSlot));
    Span pass_span = add(layout, passes->list, passes->count, sizeof(Pass));
    Span jobs = reserve(layout, count, sizeof(Job)), order = reserve(layout, count, sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        if (programs[i].images) {
            Job job = add_job(layout, &programs[i], passes->count);
            if (list->trace_mode)
                add_trace(layout, programs[i].images, list->trace_mode, &job);
            put(layout, jobs, i, &job, sizeof job);
        }
    }
    SharedMemory *shared = (void *)layout->memory;
    if (shared) {
        shared->bytes = layout->used;
        shared->parent = getpid();
        shared->slots = slots;
        shared->passes = pass_span;
        shared->jobs = jobs;
        shared->order = order;
        shared->trace_mode = list->trace_mode;
    }
}

SharedMemory *shared_memory_attach(int descriptor) {
    off_t bytes = lseek(descriptor, 0, SEEK_END);
    void *memory = bytes < (off_t)sizeof(SharedMemory)
                       ? MAP_FAILED
                       : mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

SharedMemory *shared_memory_create(const JobList *list, int *descriptor, Error *error) {
    MemoryLayout layout = {0};
    lay_out(&layout, list);
    *descriptor = memfd_create("jobs", MFD_CLOEXEC);
    SharedMemory *shared =
        ftruncate(*descriptor, (off_t)layout.used) == 0 ? shared_memory_attach(*descriptor) : NULL;
    if (!shared) {
        error_describe(error, false, "cannot share memory with a worker: %s", strerror(errno));
        close(*descriptor);
        return NULL;
    }
    layout.memory = (char *)shared;
    lay_out(&layout, list);
    return shared;
}

void shared_memory_destroy(SharedMemory *shared, int descriptor) {
    munmap(shared, shared->bytes);
    close(descriptor);
}

void job_attach_texts(SharedMemory *shared, Job *job) {
    const Span *texts = SHARED_AT(shared, Span, job->texts);
    for (size_t i = 0; i < kernel_field_count; i++)
        if (texts[i].count)
            kernel_field_set(&job->fields, &kernel_field_table[i],
                             (KernelFieldValue){.text = SHARED_AT(shared, char, texts[i])});
}

bool job_stop(Job *job, JobState state, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(job->note, sizeof job->note, format, arguments);
    va_end(arguments);
    job->state = state;
    return false;
}
