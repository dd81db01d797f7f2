// The process that runs kernels.
#include "worker/main.h"

#include "base/clock.h"
#include "code/layout.h"
#include "sampling/sizing.h"
#include "worker/loader.h"
#include "worker/tracer.h"
#include "worker/worker.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SIGNAL_STACK_BYTES = 128 << 10,
    INTRUSIVE_ITERATIONS = 16, // the most in a pass whose counters slow the kernel down
};

static Fault *fault_for_signals; // for the signal handler, which takes no argument

static void record_fault(int signal, siginfo_t *information, void *context) {
    Fault *fault = fault_for_signals;
    fault->instruction = arch_signal_address(context);
    fault->address = (uintptr_t)information->si_addr;
    fault->code = information->si_code;
    fault->signal = signal;
    // This reads the stack, so it comes last: if the stack pointer is wild, the process ends here.
    fault->returned = fault->address == fault->instruction && arch_signal_follows_return(context);
    _exit(1);
}

// The signal handler needs a stack of its own, because a kernel's stack pointer may be anywhere when it
// faults.
static void give_signal_stack(void *context, size_t thread) {
    static char stacks[MAX_THREADS][SIGNAL_STACK_BYTES];
    (void)context;
    sigaltstack(&(stack_t){.ss_sp = stacks[thread], .ss_size = SIGNAL_STACK_BYTES}, NULL);
}

static void catch_faults(Fault *fault) {
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGABRT, SIGALRM};
    fault_for_signals = fault;
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i],
                  &(struct sigaction){.sa_sigaction = record_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK},
                  NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static bool set_store_bypass(Job *job, bool disabled_at_start) {
    bool disable = job->fields.ssbd == SSBD_UNSET ? disabled_at_start : job->fields.ssbd == SSBD_ON;
    prctl(PR_SET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS, disable ? PR_SPEC_DISABLE : PR_SPEC_ENABLE, 0, 0);
    int state = prctl(PR_GET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS, 0, 0, 0);
    bool disabled = state > 0 && !((unsigned)state & PR_SPEC_ENABLE);
    return job->fields.ssbd == SSBD_UNSET || disabled == disable ||
           job_stop(job, JOB_SKIPPED,
                    disable ? "this CPU or kernel cannot disable speculative store bypass"
                            : "speculative store bypass is forced off here, by the kernel's command line or "
                              "by seccomp");
}

static bool check_expected(Worker *worker, const Executor *executor) {
    SharedMemory *shared = worker->shared;
    Job *job = worker->job;
    if (!job->checks.count)
        return true;
    if (!executor->call(worker, job->expected_trips, &(RawSample){0}))
        return false;
    void *context = layout_pointer(layout_context(SHARED_AT(shared, JobImage, job->images)->base));
    for (size_t i = 0; i < job->checks.count; i++) {
        const JobCheck *named = &SHARED_AT(shared, JobCheck, job->checks)[i];
        const Check *check = &named->check;
        uint64_t value;
        memcpy(&value,
               check->index < 0 ? layout_pointer(check->address)
                                : arch_context_register(context, check->index),
               sizeof value);
        value = value >> check->shift_bits & check->mask;
        if (value != check->value)
            return job_stop(job, JOB_FAILED,
                            "expected %s = %" PRIu64 ", but it is %" PRIu64 " (0x%" PRIx64 ")",
                            SHARED_AT(shared, char, named->name), check->value, value, value);
    }
    return executor->reload(worker);
}

// Looks for a pointer chase that is longer than one call, but does not go on where the last call ended. If a
// call leaves memory as it was, every call starts at the same pointer and visits the same few cache lines.
static bool check_chase(Worker *worker, const Executor *executor) {
    Job *job = worker->job;
    const JobData *data = SHARED_AT(worker->shared, JobData, job->data);
    bool partial = false;
    for (size_t i = 0; i < job->data.count; i++)
        partial |= data[i].fill == FILL_CHASE && data[i].cursor < 0 &&
                   data[i].size / data[i].stride > job->visit.iterations * job->fields.unroll;
    if (!partial || job->fields.cold & COLD_DATA || job->visit.call)
        return true;
    uint64_t before = loader_fingerprint(worker->shared, job);
    if (!executor->call(worker, job->visit.iterations, &(RawSample){0}))
        return false;
    job->chase_restarts = loader_fingerprint(worker->shared, job) == before;
    return true;
}

// On a point's first visit, checks its `expect` and chooses its iterations.
static bool examine(Worker *worker, const Executor *executor) {
    Job *job = worker->job;
    if (job->examined)
        return true;
    if (!check_expected(worker, executor))
        return false;
    Sizing sizing = job->fields.iterations
                        ? SIZING_DONE
                        : sizing_choose(executor, &worker->slot->sampling.calibration, &job->visit);
    if (sizing == SIZING_IGNORED)
        return job_stop(job, JOB_FAILED,
                        "its time does not grow with the count of iterations; loop on the register that "
                        "`count` names (in C, on n, where the compiler may have removed the loop), or give "
                        "the loop's own number as `iterations`");
    job->examined = sizing == SIZING_DONE && check_chase(worker, executor);
    return job->examined;
}

static bool visit_passes(Worker *worker, const Executor *executor) {
    SharedMemory *shared = worker->shared;
    Job *job = worker->job;
    bool sound = true;
    for (size_t i = 0; sound && i < (shared->piloting ? 1 : shared->passes.count); i++) {
        const Pass *pass = &SHARED_AT(shared, Pass, shared->passes)[i];
        Visit visit = job->visit;
        if (pass->intrusive && !job->fields.iterations && visit.iterations > INTRUSIVE_ITERATIONS)
            visit.iterations = INTRUSIVE_ITERATIONS;
        group_open(&worker->group, pass); // if it is refused now, the samples have no counts and say so
        sound = (!i || !visit.call || executor->reload(worker)) &&
                sampler_visit(executor, &worker->slot->sampling, &visit,
                              &SHARED_AT(shared, KeptSamples, job->kept_samples)[i]);
        group_close(&worker->group);
    }
    return sound;
}

// Learns from the visit that was just made. Returns whether it has changed the count of iterations.
static bool revise(Worker *worker) {
    Job *job = worker->job;
    const Calibration *calibration = &worker->slot->sampling.calibration;
    const KeptSamples *kept = SHARED_AT(worker->shared, KeptSamples, job->kept_samples);
    uint64_t iterations = job->visit.iterations;
    if ((worker->shared->piloting || !job->revised) && !job->fields.iterations && !job->chase_restarts)
        sizing_revise(calibration, kept, &job->visit);
    job->revised = true;
    if (job->visit.iterations != iterations)
        job->visit.usual_cycles = 0;
    else
        sampler_learn(calibration, kept, &job->visit);
    return job->visit.iterations != iterations;
}

// The calls before the trace are those that come before a timed one, so that work done only at first is not
// in the trace.
static void trace(Worker *worker, const Executor *executor) {
    const Visit *visit = &worker->job->visit;
    for (uint64_t i = 0; i < (visit->call ? visit->call - 1 : 1); i++)
        if (!executor->call(worker, visit->iterations, &(RawSample){0}))
            return;
    tracer_trace(worker);
    worker->job->state = JOB_VISITED;
}

static void measure(Worker *worker, const Executor *executor) {
    SamplerState *sampling = &worker->slot->sampling;
    double start = clock_seconds();
    bool examined = examine(worker, executor);
    sampling->measuring_seconds += clock_seconds() - start;
    start = sampling->measuring_seconds;
    bool visited = examined && visit_passes(worker, executor);
    if (visited && revise(worker) && !worker->shared->piloting)
        visited = visit_passes(worker, executor);
    if (visited)
        worker->job->state = JOB_VISITED;
    worker->job->visit_seconds = sampling->measuring_seconds - start;
}

static void visit(Worker *worker, Job *job, bool bypass_disabled) {
    SharedMemory *shared = worker->shared;
    Executor executor = worker_executor(worker);
    size_t threads = job->images.count;
    int cpus[MAX_THREADS];
    if (threads > shared->cores.count) {
        job_stop(job, JOB_SKIPPED, "it needs %zu cores, and this run has %zu", threads, shared->cores.count);
        return;
    }
    worker_lock_cores(worker, threads);
    for (size_t i = 0; i < threads; i++)
        cpus[i] = shared->cores.list[worker->core.locks.indexes[i]].cpu;
    job_attach_texts(shared, job);
    worker->job = job;
    worker->latest_ticks = 0;
    if (!set_store_bypass(job, bypass_disabled))
        return;
    if (!thread_group_start(&worker->threads, cpus, threads, give_signal_stack, NULL)) {
        job_stop(job, JOB_SKIPPED, "cannot start %zu threads", threads);
    } else if (worker_load(worker)) {
        if (shared->trace_mode)
            trace(worker, &executor);
        else
            measure(worker, &executor);
    }
    thread_group_stop(&worker->threads);
    loader_unload(shared, job);
}

// The runner writes a worker's process ID into its slot as soon as it has started it.
static WorkerSlot *find_slot(SharedMemory *shared) {
    for (;; usleep(50))
        for (size_t i = 0; i < shared->slots.count; i++)
            if (SHARED_AT(shared, WorkerSlot, shared->slots)[i].worker == getpid())
                return &SHARED_AT(shared, WorkerSlot, shared->slots)[i];
}

static Job *job_at(SharedMemory *shared, size_t position) {
    return &SHARED_AT(shared, Job, shared->jobs)[SHARED_AT(shared, uint32_t, shared->order)[position]];
}

// A linked job is left for the runner, which starts its program.
static size_t take_position(SharedMemory *shared) {
    for (size_t next = shared->next; next < shared->end && !job_at(shared, next)->linked;)
        if (atomic_compare_exchange_weak(&shared->next, &next, next + 1))
            return next;
    return NO_POSITION;
}

int worker_main(void) {
    static Worker worker = {.threads.count = 1};
    SharedMemory *shared = worker.shared = shared_memory_attach(SHARED_MEMORY_DESCRIPTOR);
    if (!shared)
        return 2;
    close(SHARED_MEMORY_DESCRIPTOR);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != shared->parent)
        return 1;
    WorkerSlot *slot = worker.slot = find_slot(shared);
    catch_faults(&slot->fault);
    atomic_store(&slot->calls, 0); // starting a linked kernel's program counted as a call
    slot->started = true;
    int bypass = prctl(PR_GET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS, 0, 0, 0);
    worker.core = (LockedCore){&shared->cores, .timer = reference_timer_of(&slot->sampling.calibration)};
    while (slot->position < shared->end) {
        Job *job = job_at(shared, slot->position);
        visit(&worker, job, bypass > 0 && !((unsigned)bypass & PR_SPEC_ENABLE));
        if (slot->sampling.yielded)
            break;
        Patience *patience = &slot->sampling.patience;
        patience->done = fmin(patience->done + shared->visit_share, 1);
        slot->position = job->isolated ? NO_POSITION : take_position(shared);
    }
    return 0;
}
