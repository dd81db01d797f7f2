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

// Waits for the worker to end. It is ended if one call outlasts the timeout, or if it gets no processor time
// between calls. Returns false if the user has interrupted the run.
static bool watch(SharedMemory *shared, pid_t worker, const sigset_t *child_signal,
                  const Supervision *supervision, double max_idle_seconds, Crash *crash) {
    bool interrupted = false;
    uint64_t last_calls = 0;
    double stuck_seconds = 0, last_time = clock_seconds(), last_processor_seconds = 0;
    double interval = fmin(PULSE_SECONDS, supervision->timeout_seconds / 4);
    while (waitpid(worker, &crash->status, WNOHANG) == 0) {
        if (sigtimedwait(child_signal, NULL, &(struct timespec){.tv_nsec = (long)(interval * 1e9)}) ==
            SIGCHLD)
            continue;
        uint64_t calls = atomic_load(&shared->calls);
        double now = clock_seconds(), used_seconds = processor_seconds(worker);
        bool in_call = calls % 2,
             stuck = calls == last_calls && (in_call || used_seconds == last_processor_seconds);
        double limit = in_call ? supervision->timeout_seconds : max_idle_seconds;
        // Time for which this process was suspended does not count.
        stuck_seconds = stuck ? stuck_seconds + fmin(now - last_time, 2 * interval) : 0;
        last_calls = calls;
        last_time = now;
        last_processor_seconds = used_seconds;
        if (stuck_seconds >= limit)
            crash->timeout_seconds = limit;
        interrupted |= !supervision->pulse(supervision->context, shared);
        if (interrupted || stuck_seconds >= limit + (in_call ? GRACE_SECONDS : 0))
            kill(-worker, SIGKILL);
        else if (crash->timeout_seconds > 0)
            kill(worker, SIGALRM); // it notes where the kernel was
    }
    kill(-worker, SIGKILL); // any process that the kernel started
    return !interrupted && supervision->pulse(supervision->context, shared);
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

// Runs one worker from the order's current position, and fails the job that it dies in.
static bool run_worker(SharedMemory *shared, const SharedCopy *copy, int descriptor, const Program *programs,
                       const Supervision *supervision, Error *error) {
    size_t first = shared->position;
    shared->fault = (Fault){0};
    const Program *first_program = &programs[copy->order[first]];
    shared->started = false;
    shared->calls = first_program->executable != NULL; // its initialisers are timed out as a call is
    sigset_t child_signal, before;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal, &before);
    // While a call is traced, the worker only waits for its child.
    double max_idle_seconds =
        fmax(supervision->timeout_seconds, shared->trace_mode ? MAX_TRACED_SECONDS + 1 : MIN_IDLE_SECONDS);
    Crash crash = {0};
    pid_t worker;
    bool ended = start_worker(descriptor, first_program, &worker, error) &&
                 (watch(shared, worker, &child_signal, supervision, max_idle_seconds, &crash) ||
                  FAIL(error, "interrupted"));
    sigprocmask(SIG_SETMASK, &before, NULL);
    size_t position = shared->position;
    if (!shared_copy_verify_header(copy, shared) || position < first || position > shared->order.count)
        return FAIL(error,
                    "kernel %s, or one after it, wrote over the runner's own memory; check its pointers",
                    programs[copy->order[first]].kernel->label);
    crash.in_call = shared->calls % 2;
    crash.starting = first_program->executable && !shared->started;
    crash.fault = shared->fault;
    crash.count = shared->count;
    // A crash between calls may have been caused by an earlier kernel. So it fails the job only if the job
    // was its worker's first; otherwise the job is tried again in a new worker.
    if (ended && position < shared->order.count && (crash.in_call || position == first)) {
        stop_crashed(&SHARED_AT(shared, Job, shared->jobs)[copy->order[position]],
                     &programs[copy->order[position]], &crash);
        shared->position++;
    }
    return ended;
}

bool supervisor_run(SharedMemory *shared, int descriptor, const Program *programs,
                    const Supervision *supervision, Error *error) {
    Arena arena = {0};
    SharedCopy copy = shared_copy_take(&arena, shared);
    bool sound = true;
    for (shared->position = 0; sound && shared->position < shared->order.count;)
        sound = run_worker(shared, &copy, descriptor, programs, supervision, error);
    if (sound && !shared_copy_verify_jobs(&copy, shared))
        sound = FAIL(error, "a kernel wrote over the runner's own memory; check its pointers");
    for (size_t i = 0; sound && i < shared->order.count; i++) {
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
