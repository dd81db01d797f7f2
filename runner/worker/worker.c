// Runs kernels and reference loops on the real machine, for the sampler.
#include "worker/worker.h"

#include "base/clock.h"
#include "code/layout.h"
#include "stats/estimate.h"
#include "worker/loader.h"
#include "worker/predictor.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

enum { OVERHEAD_RUNS = 3 };

static int cpu_of(const Worker *worker, size_t thread) {
    return worker->shared->cores.list[worker->core.locks.indexes[thread]].cpu;
}

void worker_lock_cores(Worker *worker, size_t count) {
    WorkerSlot *slot = worker->slot;
    if (worker->core.locks.count == count)
        return;
    while (!reference_lock(&worker->core, slot->core, count)) {
        atomic_store(&slot->blocked, true);
        usleep(500);
    }
    atomic_store(&slot->blocked, false);
    slot->core = worker->core.locks.indexes[0];
}

static const JobImage *image_of(const Worker *worker, size_t thread) {
    return &SHARED_AT(worker->shared, JobImage, worker->job->images)[thread];
}

static void clear_predictor_on_thread(void *context, size_t thread) {
    Worker *worker = context;
    predictor_clear(worker->shared, image_of(worker, thread));
}

static bool move(void *context) {
    Worker *worker = context;
    bool moved = reference_move(&worker->core);
    worker->slot->core = worker->core.locks.indexes[0];
    if (moved)
        clear_predictor_on_thread(worker, 0);
    return moved;
}

static double seconds(void *context) {
    (void)context;
    return clock_seconds();
}

static uint64_t time_reference(void *context, Reference loop) {
    return reference_time(&((Worker *)context)->core, loop);
}

static void read_on_thread(void *context, size_t thread) {
    Worker *worker = context;
    const Calibration *calibration = &worker->slot->sampling.calibration;
    ReferenceTicks *reading = &worker->results[thread].reading;
    if (worker->before)
        reading->chain = time_reference(worker, calibration->chain);
    reading->gate = time_reference(worker, calibration->gate);
    if (!worker->before)
        reading->chain = time_reference(worker, calibration->chain);
}

// With several threads, the result has the gate of the busiest core, scaled to the first core's clock.
static ReferenceTicks read_gate(void *context, bool before) {
    Worker *worker = context;
    worker->before = before;
    thread_group_run(&worker->threads, read_on_thread, worker);
    ReferenceTicks first = worker->results[0].reading;
    for (size_t i = 1; i < worker->threads.count; i++) {
        uint64_t gate = worker->results[i].reading.gate * first.chain / worker->results[i].reading.chain;
        first.gate = gate > first.gate ? gate : first.gate;
    }
    return first;
}

static void prime_on_thread(void *context, size_t thread) {
    Worker *worker = context;
    time_reference(worker, REFERENCE_PRIMER);
    worker->results[thread].ticks = time_reference(worker, REFERENCE_TIGHT);
}

static uint64_t slowest(const Worker *worker) {
    uint64_t ticks = 0;
    for (size_t i = 0; i < worker->threads.count; i++)
        ticks = worker->results[i].ticks > ticks ? worker->results[i].ticks : ticks;
    return ticks;
}

static uint64_t prime(void *context) {
    Worker *worker = context;
    thread_group_run(&worker->threads, prime_on_thread, worker);
    return worker->results[0].ticks;
}

static void *fresh_context(const Worker *worker, size_t thread) {
    const JobImage *image = image_of(worker, thread);
    void *context = layout_pointer(layout_context(image->base));
    arch_context_reset(context, layout_stack_pointer(image->base, worker->job->fields.stack_offset));
    return context;
}

static void *load_registers(const Worker *worker, size_t thread, uint64_t count) {
    void *context = fresh_context(worker, thread);
    const JobData *data = SHARED_AT(worker->shared, JobData, worker->job->data);
    *arch_context_register(context, image_of(worker, thread)->counter) = count;
    for (size_t i = 0; i < worker->job->data.count; i++)
        if (data[i].cursor >= 0)
            *arch_context_register(context, data[i].cursor) = worker->results[thread].cursors[i];
    return context;
}

void *worker_prepare_call(const Worker *worker, size_t thread, uint64_t count) {
    void *context = load_registers(worker, thread, count);
    uint64_t setup = image_of(worker, thread)->entries[PART_SETUP];
    if (setup)
        arch_context_run(context, setup);
    return context;
}

// Between the two reads of the counters, a call and an empty call run the same instructions, apart from the
// kernel's own. So the empty call's counts can be subtracted exactly.
static void call_on_thread(void *argument, size_t thread) {
    Worker *worker = argument;
    const JobImage *image = image_of(worker, thread);
    const JobData *data = SHARED_AT(worker->shared, JobData, worker->job->data);
    uint64_t entry = worker->empty ? image->empty_entry : image->entries[PART_LOOP];
    void *context = worker->empty ? load_registers(worker, thread, worker->iterations)
                                  : worker_prepare_call(worker, thread, worker->iterations);
    if (worker->job->fields.cold && !worker->empty) {
        thread_group_barrier(&worker->threads);
        if (thread == 0)
            loader_flush(worker->shared, worker->job);
    }
    bool counts = thread == 0 && worker->group.count;
    if (worker->threads.count > 1)
        thread_group_barrier(&worker->threads);
    if (counts)
        group_read(&worker->group, &worker->counter_values[0]);
    worker->results[thread].ticks = arch_context_run(context, entry);
    if (counts)
        group_read(&worker->group, &worker->counter_values[1]);
    if (image->entries[PART_TEARDOWN] && !worker->empty)
        arch_context_run(context, image->entries[PART_TEARDOWN]);
    for (size_t i = 0; i < worker->job->data.count; i++)
        if (data[i].cursor >= 0)
            worker->results[thread].cursors[i] = *arch_context_register(context, data[i].cursor);
    worker->results[thread].stack_pointer = *arch_context_register(context, arch.stack_register);
}

static void run_kernel(Worker *worker, ThreadFunction *function) {
    atomic_fetch_add(&worker->slot->calls, 1);
    thread_group_run(&worker->threads, function, worker);
    atomic_fetch_add(&worker->slot->calls, 1);
}

static long preemptions(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nivcsw;
}

static bool check_stack_pointers(Worker *worker) {
    for (size_t i = 0; i < worker->threads.count; i++) {
        AddressRange stack = layout_stack(image_of(worker, i)->base);
        uint64_t stack_pointer = worker->results[i].stack_pointer;
        if (stack_pointer < stack.start || stack_pointer > stack.end)
            return job_stop(worker->job, JOB_FAILED, WRECKED_STACK " at 0x%" PRIx64, stack_pointer);
    }
    return true;
}

static bool call(void *context, uint64_t iterations, RawSample *raw) {
    // Preemption is looked for only in long samples. A short sample that is preempted shows as an outlier,
    // but long ones could all be preempted.
    static const double WATCHED_SECONDS = 200e-6;
    Worker *worker = context;
    bool watched =
        (double)worker->latest_ticks > WATCHED_SECONDS * worker->slot->sampling.calibration.ticks_per_second;
    long before = watched ? preemptions() : 0;
    worker->slot->count = worker->iterations = iterations;
    worker->empty = false;
    run_kernel(worker, call_on_thread);
    raw->preempted = watched && preemptions() != before;
    worker->latest_ticks = raw->sample.ticks = slowest(worker);
    raw->sample.cpu = cpu_of(worker, 0);
    uint64_t counts[MAX_IN_PASS];
    raw->counted = worker->group.count &&
                   group_difference(&worker->counter_values[0], &worker->counter_values[1], counts);
    raw->multiplexed = worker->group.count && !raw->counted;
    for (size_t i = 0; raw->counted && i < worker->group.count; i++)
        raw->counts[i].value = counts[i];
    return check_stack_pointers(worker);
}

static void measure_overhead(void *context, RawSample *raw) {
    Worker *worker = context;
    double ticks[OVERHEAD_RUNS], counts[MAX_IN_PASS][OVERHEAD_RUNS];
    worker->empty = true;
    for (size_t run = 0; run < OVERHEAD_RUNS; run++) {
        uint64_t differences[MAX_IN_PASS];
        thread_group_run(&worker->threads, call_on_thread, worker);
        ticks[run] = (double)slowest(worker);
        raw->counted = raw->counted &&
                       group_difference(&worker->counter_values[0], &worker->counter_values[1], differences);
        for (size_t i = 0; raw->counted && i < worker->group.count; i++)
            counts[i][run] = (double)differences[i];
    }
    raw->sample.overhead_ticks = (uint64_t)stats_median(ticks, OVERHEAD_RUNS);
    for (size_t i = 0; raw->counted && i < worker->group.count; i++)
        raw->counts[i].overhead = (uint64_t)stats_median(counts[i], OVERHEAD_RUNS);
}

static void prepare_thread(void *context, size_t thread) {
    Worker *worker = context;
    const JobImage *image = image_of(worker, thread);
    for (size_t i = 0; i < worker->job->data.count; i++)
        worker->results[thread].cursors[i] = SHARED_AT(worker->shared, JobData, worker->job->data)[i].address;
    if (image->entries[PART_HELPERS])
        arch_context_run(fresh_context(worker, thread), image->entries[PART_HELPERS]);
}

bool worker_load(Worker *worker) {
    if (!loader_load(worker->shared, worker->job))
        return false;
    thread_group_run(&worker->threads, clear_predictor_on_thread, worker);
    worker->slot->count = 0;
    run_kernel(worker, prepare_thread);
    return true;
}

// A linked kernel's program cannot be loaded afresh, and its `setup` must not run twice.
static bool reload(void *context) {
    Worker *worker = context;
    if (worker->job->linked)
        return true;
    loader_unload(worker->shared, worker->job);
    return worker_load(worker);
}

Executor worker_executor(Worker *worker) {
    return (Executor){worker, seconds,          read_gate, time_reference, prime,
                      call,   measure_overhead, move,      reload};
}
