// Starts workers, and watches them.
#include "worker/supervisor.h"

#include "base/clock.h"
#include "base/text.h"
#include "code/layout.h"
#include "linking/executable.h"
#include "worker/crash.h"
#include "worker/main.h"
#include "worker/shared_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// The worker is looked at every PULSE_SECONDS. After a timeout it has GRACE_SECONDS to say where it was.
static const double PULSE_SECONDS = 0.1, GRACE_SECONDS = 0.5;

#ifdef __SANITIZE_ADDRESS__
// Workers bring their own signal stacks, which the sanitizer would try to unmap when a thread ends.
const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "use_sigaltstack=0";
}
#endif

// A worker that has had no processor time for this long, or for the timeout if that is longer, is taken to be
// stopped. A busy machine can keep it waiting for a while.
static const double MIN_IDLE_SECONDS = 2;

// The worker has a process group of its own, so that Ctrl-C is not taken for a kernel's fault.
static bool start_worker(int descriptor, const Program *first, pid_t *worker, Error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, descriptor, SHARED_MEMORY_DESCRIPTOR);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    const Executable *own = first->executable;
    char heap_offset[24];
    snprintf(heap_offset, sizeof heap_offset, "%" PRIu64,
             layout_shift(first->kernel->layout, "the heap", 16));
    int cause =
        own ? posix_spawn(worker, own->path, &actions, &attributes,
                          (char *[]){"cyclebook", (char *)own->worker_library, heap_offset, NULL}, environ)
            : posix_spawn(worker, "/proc/self/exe", &actions, &attributes,
                          (char *[]){"cyclebook", WORKER_ARGUMENT, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return !cause || FAIL(error, "cannot start a worker: %s", strerror(cause));
}

static double processor_seconds(pid_t worker) {
    clockid_t clock;
    struct timespec time = {0};
    if (clock_getcpuclockid(worker, &clock) == 0)
        clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

// A slot's present worker. What the runner relies on is kept here, where no kernel can write.
typedef struct {
    WorkerSlot *slot;
    pid_t worker; // 0 if there is none
    size_t first; // the position at which it started
    uint64_t last_calls;
    double stuck_seconds, last_processor_seconds;
    Crash crash;
} Watch;

typedef struct {
    SharedMemory *shared;
    SharedCopy copy;
    int descriptor;
    const Program *programs;
    const Supervision *supervision;
    VisitBatch batch;
    Watch *watches;
} Supervisor;

// Ends the worker if one call outlasts the timeout, or if it gets no processor time between calls.
static void check_progress(const Supervisor *supervisor, Watch *watch, double elapsed_seconds) {
    double timeout_seconds = supervisor->supervision->timeout_seconds;
    // While a call is traced, the worker only waits for its child.
    double max_idle_seconds = fmax(
        timeout_seconds, supervisor->copy.header->trace_mode ? MAX_TRACED_SECONDS + 1 : MIN_IDLE_SECONDS);
    uint64_t calls = atomic_load(&watch->slot->calls);
    double used_seconds = processor_seconds(watch->worker);
    bool in_call = calls % 2,
         stuck = calls == watch->last_calls && (in_call || used_seconds == watch->last_processor_seconds);
    double limit = in_call ? timeout_seconds : max_idle_seconds;
    watch->stuck_seconds = stuck ? watch->stuck_seconds + elapsed_seconds : 0;
    watch->last_calls = calls;
    watch->last_processor_seconds = used_seconds;
    if (watch->stuck_seconds >= limit)
        watch->crash.timeout_seconds = limit;
    if (watch->stuck_seconds >= limit + (in_call ? GRACE_SECONDS : 0))
        kill(-watch->worker, SIGKILL);
    else if (watch->crash.timeout_seconds > 0)
        kill(watch->worker, SIGALRM); // it notes where the kernel was
}

static void fail_job(Job *job, Buffer *note) {
    job_stop(job, JOB_FAILED, "%s", note->bytes);
    buffer_free(note);
}

static void stop_crashed(Job *job, const Program *program, const Crash *crash) {
    if (crash->fault.signal == SIGILL && program->kernel->if_illegal) {
        job_stop(job, JOB_SKIPPED, "%s", program->kernel->if_illegal);
        return;
    }
    Buffer note = {0};
    crash_explain(&note, program, crash);
    fail_job(job, &note);
}

// Starts a worker in the slot, unless no job is left for it.
static bool start_next(Supervisor *supervisor, Watch *watch, Error *error) {
    WorkerSlot *slot = watch->slot;
    size_t position = slot->position, end = supervisor->batch.end, next = supervisor->shared->next;
    while (position == NO_POSITION && next < end)
        if (atomic_compare_exchange_weak(&supervisor->shared->next, &next, next + 1))
            position = next;
    if (position >= end)
        return true;
    const Program *program = &supervisor->programs[supervisor->copy.order[position]];
    const SpareWork *spare = supervisor->batch.spare;
    *watch = (Watch){slot, .first = position};
    slot->position = position;
    slot->worker = 0;
    slot->fault = (Fault){0};
    slot->started = slot->sampling.yielded = false;
    slot->sampling.may_yield = spare && spare->perform;
    slot->calls = program->executable != NULL; // its initialisers are timed out as a call is
    if (!start_worker(supervisor->descriptor, program, &watch->worker, error)) {
        watch->worker = 0;
        return false;
    }
    slot->worker = watch->worker;
    return true;
}

// Looks at what a worker that has ended left behind, and fails the job that it died in.
static bool finish(Supervisor *supervisor, Watch *watch, Error *error) {
    const SharedCopy *copy = &supervisor->copy;
    const Program *first = &supervisor->programs[copy->order[watch->first]];
    WorkerSlot *slot = watch->slot;
    Crash *crash = &watch->crash;
    kill(-watch->worker, SIGKILL); // any process that the kernel started
    watch->worker = 0;
    size_t position = slot->position;
    if (!shared_copy_verify_header(copy, supervisor->shared) || position < watch->first)
        return FAIL(error,
                    "kernel %s, or one after it, wrote over the runner's own memory; check its pointers",
                    first->kernel->label);
    SpareWork *spare = supervisor->batch.spare;
    if (spare && spare->perform && slot->sampling.yielded) {
        double start = clock_seconds();
        bool done = spare->perform(spare->context, error);
        *spare = (SpareWork){.seconds = clock_seconds() - start};
        return done;
    }
    crash->in_call = slot->calls % 2;
    crash->starting = first->executable && !slot->started;
    crash->fault = slot->fault;
    crash->count = slot->count;
    // A crash between calls may have been caused by an earlier kernel. So it fails the job only if the job
    // was its worker's first; otherwise the job is tried again in a new worker.
    if (position < supervisor->batch.end && (crash->in_call || position == watch->first)) {
        stop_crashed(&SHARED_AT(supervisor->shared, Job, copy->header->jobs)[copy->order[position]],
                     &supervisor->programs[copy->order[position]], crash);
        slot->position = NO_POSITION;
    }
    return true;
}

// Keeps a worker in each slot until no job is left. After an error, some may still be running.
static bool supervise(Supervisor *supervisor, const sigset_t *child_signal, Error *error) {
    const Supervision *supervision = supervisor->supervision;
    Watch *const watches = supervisor->watches, *const end = watches + supervisor->batch.workers;
    double interval = fmin(PULSE_SECONDS, supervision->timeout_seconds / 4), last_check = clock_seconds();
    for (;;) {
        bool running = false;
        for (Watch *watch = watches; watch < end; watch++) {
            if (!watch->worker && !start_next(supervisor, watch, error))
                return false;
            running |= watch->worker != 0;
        }
        if (!running)
            return true;
        sigtimedwait(child_signal, NULL, &(struct timespec){.tv_nsec = (long)(interval * 1e9)});
        double elapsed = clock_seconds() - last_check;
        last_check += elapsed >= interval ? elapsed : 0;
        for (Watch *watch = watches; watch < end; watch++) {
            if (watch->worker && waitpid(watch->worker, &watch->crash.status, WNOHANG) != 0) {
                if (!finish(supervisor, watch, error))
                    return false;
            } else if (watch->worker && elapsed >= interval) {
                // Time for which this process was suspended does not count.
                check_progress(supervisor, watch, fmin(elapsed, 2 * interval));
            }
        }
        if (!supervision->pulse(supervision->context, watches->slot))
            return FAIL(error, "interrupted");
    }
}

static bool run_workers(Supervisor *supervisor, Error *error) {
    sigset_t child_signal, before;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal, &before);
    bool sound = supervise(supervisor, &child_signal, error);
    for (Watch *watch = supervisor->watches; watch < supervisor->watches + supervisor->batch.workers;
         watch++) {
        if (watch->worker) {
            kill(-watch->worker, SIGKILL);
            waitpid(watch->worker, NULL, 0);
        }
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (!sound) // so that the memory can be released
        shared_copy_verify_header(&supervisor->copy, supervisor->shared);
    return sound;
}

bool supervisor_run(SharedMemory *shared, int descriptor, const Program *programs,
                    const Supervision *supervision, VisitBatch batch, Error *error) {
    Arena arena = {0};
    shared->next = batch.first;
    shared->end = batch.end;
    SharedCopy copy = shared_copy_take(&arena, shared);
    Supervisor supervisor = {
        shared, copy, descriptor, programs, supervision, batch, NEW(&arena, Watch, batch.workers)};
    for (size_t i = 0; i < batch.workers; i++) {
        supervisor.watches[i].slot = &SHARED_AT(shared, WorkerSlot, shared->slots)[i];
        supervisor.watches[i].slot->position = NO_POSITION;
    }
    bool sound = run_workers(&supervisor, error);
    if (sound && !shared_copy_verify_jobs(&copy, shared))
        sound = FAIL(error, "a kernel wrote over the runner's own memory; check its pointers");
    for (size_t i = batch.first; sound && i < batch.end; i++) {
        Job *job = &SHARED_AT(shared, Job, shared->jobs)[copy.order[i]];
        if (text_starts(job->note, WRECKED_STACK)) {
            Buffer note = {0};
            buffer_text(&note, job->note);
            crash_name_stack_change(&note, &programs[copy.order[i]]);
            fail_job(job, &note);
        }
    }
    arena_free(&arena);
    return sound;
}
