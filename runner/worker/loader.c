// Maps a job's code, stacks and data at their addresses.
#include "worker/loader.h"

#include "base/random.h"
#include "code/layout.h"
#include "code/link.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TOUCHED_STACK_BYTES = 16 << 10 };

static AddressRange image_range(const JobImage *image) {
    return (AddressRange){layout_context(image->base), image->end};
}

static AddressRange data_range(const JobData *data) {
    uint64_t page_bytes = data->huge ? layout_huge_page_bytes() : (uint64_t)getpagesize();
    return (AddressRange){align_down(data->address, page_bytes),
                          align_up(data->address + data->size, page_bytes)};
}

static bool map(Job *job, AddressRange range) {
    return layout_map(range) ||
           job_stop(job, JOB_SKIPPED, "cannot map %" PRIu64 " bytes at 0x%" PRIx64 ": %s",
                    range.end - range.start, range.start, strerror(errno));
}

// Makes the system give the range its pages. A read would not do: it maps one shared page of zeros
// everywhere.
static void fault_in(AddressRange range) {
    for (uint64_t address = range.start; address < range.end; address += SMALL_PAGE_BYTES)
        *(volatile char *)layout_pointer(address) = 0;
}

static bool load_image(SharedMemory *shared, Job *job, const JobImage *image) {
    const JobSegment *segments = SHARED_AT(shared, JobSegment, image->segments);
    const JobImport *imports = SHARED_AT(shared, JobImport, image->imports);
    uint64_t stack_pointer = layout_stack_pointer(image->base, job->fields.stack_offset);
    if (!map(job, layout_stack(image->base)) || !map(job, image_range(image)))
        return false;
    fault_in((AddressRange){stack_pointer - TOUCHED_STACK_BYTES, stack_pointer + SMALL_PAGE_BYTES});
    fault_in((AddressRange){image->code_end, image->end});
    for (size_t i = 0; i < image->segments.count; i++) {
        uint64_t start = align_down(segments[i].address, SMALL_PAGE_BYTES);
        if (start < image->code_end)
            arch_write_traps(layout_pointer(start),
                             align_up(segments[i].address + segments[i].size, SMALL_PAGE_BYTES) - start);
    }
    for (size_t i = 0; i < image->segments.count; i++)
        if (!job->linked || segments[i].address < image->end)
            memcpy(layout_pointer(segments[i].address), SHARED_AT(shared, char, segments[i].bytes),
                   segments[i].bytes.count);
    for (size_t i = 0; i < image->imports.count; i++)
        *(void **)layout_pointer(imports[i].slot) =
            link_find_import(SHARED_AT(shared, char, imports[i].name));
    __builtin___clear_cache(layout_pointer(image->base), layout_pointer(image->code_end));
    if (!arch_context_create(layout_pointer(layout_context(image->base)), job->fields.bits,
                             image->extra_registers) ||
        mprotect(layout_pointer(image->base), image->code_end - image->base, PROT_READ | PROT_EXEC) != 0)
        return job_stop(job, JOB_SKIPPED, "cannot make memory executable: %s", strerror(errno));
    bool placed = image->is_unplaced || image->first_byte % SMALL_PAGE_BYTES == job->fields.offset;
    for (size_t i = 0; i < image->segments.count; i++)
        if (segments[i].address < image->code_end || job->linked)
            placed &= !memcmp(layout_pointer(segments[i].address), SHARED_AT(shared, char, segments[i].bytes),
                              segments[i].bytes.count);
    return placed || job_stop(job, JOB_FAILED, "the loaded code is not the listed code at offset %" PRIu64,
                              job->fields.offset);
}

// Sattolo's shuffle leaves exactly one cycle through all the pointers. A second generator runs ahead of the
// first, so that many of its cache misses overlap.
static void fill_chase(const JobData *data, size_t pointer_bytes, Random *random) {
    enum { LEAD = 32 };
    char *start = layout_pointer(data->address);
    uint64_t count = data->size / data->stride, ahead = 1;
    Random leading = *random;
    for (uint64_t i = 0; i < count; i++) {
        for (; ahead < count && ahead < i + LEAD; ahead++)
            __builtin_prefetch(start + random_below(&leading, ahead) * data->stride, 1);
        uint64_t own = data->address + i * data->stride;
        char *other = start + (i ? random_below(random, i) : 0) * data->stride;
        memmove(start + i * data->stride, other, pointer_bytes);
        memcpy(other, &own, pointer_bytes);
    }
}

static void fill(SharedMemory *shared, const Job *job, const JobData *data, Random *random) {
    char *start = layout_pointer(data->address);
    if (data->fill == FILL_CHASE)
        fill_chase(data, (size_t)job->fields.bits / 8, random);
    for (uint64_t at = 0; data->fill == FILL_RANDOM && at < data->size; at += sizeof(uint64_t)) {
        uint64_t word = random_next(random);
        memcpy(start + at, &word, data->size - at < sizeof word ? data->size - at : sizeof word);
    }
    for (uint64_t at = 0, length = data->pattern.count; data->fill == FILL_BYTES && at < data->size;
         at += length, length = at)
        memcpy(start + at, at ? start : SHARED_AT(shared, char, data->pattern),
               data->size - at < length ? data->size - at : length);
}

// How much of this process's memory is in transparent huge pages.
static uint64_t huge_bytes(void) {
    static const char field[] = "AnonHugePages:";
    FILE *stream = fopen("/proc/self/smaps_rollup", "re");
    char line[256];
    uint64_t bytes = 0;
    while (stream && fgets(line, sizeof line, stream))
        if (strncmp(line, field, strlen(field)) == 0)
            bytes = strtoull(line + strlen(field), NULL, 10) << 10;
    if (stream)
        fclose(stream);
    return bytes;
}

static bool load_data(SharedMemory *shared, Job *job, const JobData *data, Random *random) {
    AddressRange range = data_range(data);
    uint64_t bytes = range.end - range.start, before = data->huge ? huge_bytes() : 0;
    if (!map(job, range))
        return false;
    // Without this advice, whether the buffer gets huge pages would depend on the machine and its free
    // memory.
    madvise(layout_pointer(range.start), bytes, data->huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    if (madvise(layout_pointer(range.start), bytes, MADV_POPULATE_WRITE) != 0)
        fault_in(range);
    uint64_t given = data->huge ? huge_bytes() - before : bytes;
    if (given < bytes)
        return job_stop(job, JOB_SKIPPED,
                        "the system gave %" PRIu64 " of %" PRIu64 " MiB in huge pages; set "
                        "/sys/kernel/mm/transparent_hugepage/enabled to madvise, or free some memory",
                        given >> 20, bytes >> 20);
    fill(shared, job, data, random);
    return true;
}

bool loader_load(SharedMemory *shared, Job *job) {
    uint64_t memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
    if (job->visit.data_bytes > memory_bytes / 4 * 3)
        return job_stop(job, JOB_SKIPPED, "its data needs more than three quarters of this machine's memory");
    for (size_t i = 0; i < job->images.count; i++)
        if (!load_image(shared, job, &SHARED_AT(shared, JobImage, job->images)[i]))
            return false;
    for (size_t i = 0; i < job->data.count; i++)
        if (!load_data(shared, job, &SHARED_AT(shared, JobData, job->data)[i],
                       &(Random){layout_data_seed(shared->seed, i)}))
            return false;
    return true;
}

void loader_unload(SharedMemory *shared, const Job *job) {
    for (size_t i = 0; i < job->images.count; i++) {
        const JobImage *image = &SHARED_AT(shared, JobImage, job->images)[i];
        layout_unmap(layout_stack(image->base));
        layout_unmap(image_range(image));
    }
    for (size_t i = 0; i < job->data.count; i++)
        layout_unmap(data_range(&SHARED_AT(shared, JobData, job->data)[i]));
}

void loader_flush(SharedMemory *shared, const Job *job) {
    const JobData *data = SHARED_AT(shared, JobData, job->data);
    for (size_t i = 0; job->fields.cold & COLD_DATA && i < job->data.count; i++)
        arch_flush(layout_pointer(data[i].address), data[i].size);
    for (size_t i = 0; i < job->images.count; i++) {
        const JobImage *image = &SHARED_AT(shared, JobImage, job->images)[i];
        const JobSegment *segments = SHARED_AT(shared, JobSegment, image->segments);
        for (size_t j = 0; j < image->segments.count; j++)
            if (job->fields.cold & (segments[j].address < image->code_end ? COLD_CODE : COLD_DATA))
                arch_flush(layout_pointer(segments[j].address), segments[j].size);
    }
}

static uint64_t mix(uint64_t sum, AddressRange range) {
    for (const uint64_t *word = layout_pointer(range.start); word < (uint64_t *)layout_pointer(range.end);
         word++)
        sum = (sum << 1 | sum >> 63) + *word;
    return sum;
}

uint64_t loader_fingerprint(SharedMemory *shared, const Job *job) {
    const JobImage *image = SHARED_AT(shared, JobImage, job->images);
    uint64_t stack_pointer = align_down(layout_stack_pointer(image->base, job->fields.stack_offset), 8);
    uint64_t sum = mix(mix(0, (AddressRange){image->code_end, image->end}),
                       (AddressRange){stack_pointer - SMALL_PAGE_BYTES, stack_pointer + SMALL_PAGE_BYTES});
    for (size_t i = 0; i < job->data.count; i++)
        sum = mix(sum, data_range(&SHARED_AT(shared, JobData, job->data)[i]));
    return sum;
}
