// Measures all the points of a measurement.
#include "measure/campaign.h"

#include "base/hash.h"
#include "base/random.h"
#include "measure/bench.h"

#include <math.h>
#include <string.h>

enum { PILOTS = 2, USUAL_REPETITIONS = 7, QUICK_REPETITIONS = 5 };

typedef struct {
    double cycles[PILOTS * SAMPLES_KEPT];
    size_t count;
    size_t repetitions;
} Piloting;

typedef struct {
    Arena *arena;
    Campaign *campaign;
    const Request *request;
    Measurement *measurement;
    Board *board;
    int descriptor;
    Piloting *pilots;
    Random random;
    uint32_t order; // samples kept so far
} Drive;

void campaign_start(Campaign *campaign, const Host *host, double patience_seconds) {
    campaign->host = host;
    campaign->conditions = (Conditions){.scale = bench_scale(host->ticks_per_second),
                                        .patience.total_seconds = patience_seconds,
                                        .primed = host->row && host->row->primed};
    gate_start(&campaign->conditions.gate, &campaign->conditions.scale, host->row ? host->row->width : 0);
}

static Board *open_board(const Campaign *campaign, const Request *request, size_t count, int *descriptor,
                         Error *error) {
    Board *board = board_create(request->programs, count, &request->passes, descriptor, error);
    if (board) {
        board->conditions = campaign->conditions;
        board->cores = campaign->host->cores;
        board->core = campaign->core;
        board->seed = campaign->seed;
    }
    return board;
}

static void close_board(Campaign *campaign, Board *board, int descriptor) {
    campaign->conditions = board->conditions;
    campaign->core = board->core;
    board_destroy(board, descriptor);
}

bool campaign_survey(Campaign *campaign, const Cores *cores, double seconds, double *quiet, Error *error) {
    int descriptor;
    Board *board = open_board(campaign, &(Request){0}, 0, &descriptor, error);
    if (!board)
        return false;
    board->cores = *cores;
    board->survey_seconds = seconds;
    bool done = supervisor_run(board, descriptor, NULL, &campaign->supervision, error);
    *quiet = board->survey_quiet;
    close_board(campaign, board, descriptor);
    return done;
}

// The number is fixed before any kept sample is seen: stopping once an interval looks narrow would bias it.
size_t campaign_repetitions(double *cycles, size_t count, double visit_seconds, bool quick) {
    double median = stats_median(cycles, count);
    size_t trimmed = count / 5;
    double spread = (cycles[count - 1 - trimmed] - cycles[trimmed]) / fabs(median);
    if (quick || visit_seconds > 0.5)
        return QUICK_REPETITIONS;
    if (visit_seconds > 0.05 || spread <= 0.01)
        return USUAL_REPETITIONS;
    return spread <= 0.03 ? 11 : 15;
}

static size_t pilot_count(size_t repetitions, bool quick) {
    return repetitions || quick ? 1 : PILOTS;
}

size_t campaign_typical_visits(size_t repetitions, bool quick) {
    return pilot_count(repetitions, quick) + (repetitions ? repetitions
                                              : quick     ? QUICK_REPETITIONS
                                                          : USUAL_REPETITIONS);
}

static Job *job_of(const Drive *drive, size_t index) {
    return &BOARD_AT(drive->board, Job, drive->board->jobs)[index];
}

static Harvest *harvests_of(const Drive *drive, size_t index) {
    return BOARD_AT(drive->board, Harvest, job_of(drive, index)->harvests);
}

// One visit, in a fresh order and a fresh process, to each live point that wants this repetition.
static bool visit_all(Drive *drive, size_t repetition, Error *error) {
    Board *board = drive->board;
    uint32_t *order = BOARD_AT(board, uint32_t, board->order);
    board->order.count = 0;
    for (uint32_t i = 0; i < drive->measurement->point_count; i++)
        if (drive->measurement->points[i].status < STATUS_SKIPPED &&
            (board->piloting || repetition < drive->pilots[i].repetitions))
            order[board->order.count++] = i;
    random_shuffle(&drive->random, order, board->order.count);
    if (!supervisor_run(board, drive->descriptor, drive->request->programs, &drive->campaign->supervision,
                        error))
        return false;
    for (size_t i = 0; i < board->order.count; i++) {
        const Job *job = job_of(drive, order[i]);
        Point *point = &drive->measurement->points[order[i]];
        if (job->state != JOB_VISITED) {
            point->status = job->state == JOB_SKIPPED ? STATUS_SKIPPED : STATUS_FAILED;
            point->note = arena_text(drive->arena, job->note);
            point->sample_count = 0;
        }
    }
    return true;
}

static bool run_pilots(Drive *drive, Error *error) {
    Board *board = drive->board;
    const Request *request = drive->request;
    board->piloting = true;
    for (size_t round = 0; round < pilot_count(request->repetitions, drive->campaign->quick); round++) {
        if (!visit_all(drive, 0, error))
            return false;
        for (size_t i = 0; i < drive->measurement->point_count; i++) {
            if (drive->measurement->points[i].status >= STATUS_SKIPPED)
                continue;
            Piloting *pilot = &drive->pilots[i];
            Harvest *harvest = harvests_of(drive, i);
            for (size_t j = 0; j < harvest->count; j++)
                pilot->cycles[pilot->count++] =
                    sample_cycles(&harvest->taken[j].sample, &board->conditions.scale);
            harvest->dropped[DROP_SETTLING] += harvest->count;
            pilot->repetitions = request->repetitions ? request->repetitions
                                                      : campaign_repetitions(pilot->cycles, pilot->count,
                                                                             job_of(drive, i)->visit_seconds,
                                                                             drive->campaign->quick);
        }
    }
    board->piloting = false;
    return true;
}

static void collect(Drive *drive, size_t index, size_t repetition) {
    Point *point = &drive->measurement->points[index];
    const Passes *passes = &drive->request->passes;
    if (!point->samples)
        point->samples =
            NEW(drive->arena, Sample, drive->pilots[index].repetitions * passes->count * SAMPLES_KEPT);
    memset(point->dropped, 0, sizeof point->dropped);
    for (size_t pass = 0; pass < passes->count; pass++) {
        const Harvest *harvest = &harvests_of(drive, index)[pass];
        for (size_t i = 0; i < harvest->count; i++) {
            const Taken *taken = &harvest->taken[i];
            Sample *sample = &point->samples[point->sample_count++];
            *sample = taken->sample;
            sample->repetition = (uint32_t)repetition;
            sample->pass = (uint16_t)pass;
            sample->index = (uint16_t)i;
            sample->iterations *= point->unroll;
            sample->order = drive->order++;
            sample->counts = taken->counted ? arena_copy(drive->arena, taken->counts,
                                                         passes->list[pass].count * sizeof(Count))
                                            : NULL;
        }
        for (Drop reason = 0; reason < DROP_COUNT; reason++)
            point->dropped[reason] += harvest->dropped[reason];
    }
    if (job_of(drive, index)->visit.superlinear)
        point->caution = "its time grows faster than its count of iterations, so the result depends on the "
                         "count that the runner chose; fix it with `iterations`";
    if (job_of(drive, index)->chase_restarts)
        point->caution = CHASE_RESTARTS;
}

static bool run_repetitions(Drive *drive, Error *error) {
    Board *board = drive->board;
    const uint32_t *order = BOARD_AT(board, uint32_t, board->order);
    for (size_t repetition = 0; !repetition || board->order.count; repetition++) {
        if (!visit_all(drive, repetition, error))
            return false;
        for (size_t i = 0; i < board->order.count; i++)
            if (drive->measurement->points[order[i]].status < STATUS_SKIPPED)
                collect(drive, order[i], repetition);
    }
    return true;
}

bool campaign_measure(Arena *arena, Campaign *campaign, const Request *request, Measurement *measurement,
                      Error *error) {
    size_t count = measurement->point_count;
    Drive drive = {arena,
                   campaign,
                   request,
                   measurement,
                   .pilots = NEW(arena, Piloting, count),
                   .random = {hash_text(campaign->seed, measurement->name)}};
    if (!(drive.board = open_board(campaign, request, count, &drive.descriptor, error)))
        return false;
    Patience *patience = &drive.board->conditions.patience;
    drive.board->last_share = patience->done + request->share;
    drive.board->visit_share =
        request->share / (double)(count * campaign_typical_visits(request->repetitions, campaign->quick));
    bool done = run_pilots(&drive, error) && run_repetitions(&drive, error);
    patience->done = drive.board->last_share;
    close_board(campaign, drive.board, drive.descriptor);
    return done;
}
