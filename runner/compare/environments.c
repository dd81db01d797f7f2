// What differs among the runs' machines, tools and settings.
#include "compare/environments.h"

#include "base/text.h"

// The other facts are the run's own results, or differ every time.
static const char COMPARED[] = "arch cpu uarch cpu_id microcode hypervisor cpus smt governor store_bypass "
                               "huge_pages os mitigations pmu primer version estimator quick repetitions";

static bool is_everywhere(const Comparison *comparison, const char *key, const char *value) {
    for (size_t run = 0; run < comparison->count; run++)
        if (!text_equal(facts_get(comparison->members[run].facts, key), value))
            return false;
    return true;
}

static void add_fact(const Comparison *comparison, Remarks *remarks, const Fact *fact) {
    if (!(text_among(fact->key, COMPARED) || text_starts(fact->key, "tool:")) ||
        is_everywhere(comparison, fact->key, fact->value))
        return;
    for (size_t run = 0; run < comparison->count; run++) {
        const char *value = facts_get(comparison->members[run].facts, fact->key);
        remarks_add(remarks, fact->key,
                    *value                            ? value
                    : text_starts(fact->key, "tool:") ? "not used"
                                                      : "not set",
                    run);
    }
}

static const char *flags_beyond(Arena *arena, const Member *member, const Member *other) {
    Buffer flags = {0};
    size_t count;
    for (const char **flag = text_words(arena, facts_get(member->facts, "flags"), &count); *flag; flag++) {
        if (!text_among(*flag, facts_get(other->facts, "flags"))) {
            buffer_separate(&flags, " ");
            buffer_text(&flags, *flag);
        }
    }
    return buffer_finish(&flags, arena);
}

// Between kinds of CPU they differ as a matter of course. Within one, microcode or a hypervisor changed them.
static void add_flags(const Comparison *comparison, Remarks *remarks) {
    Arena *arena = comparison->arena;
    for (size_t run = 0; run < comparison->count; run++) {
        const Member *member = &comparison->members[run], *first = &comparison->members[member->kind];
        const char *more = flags_beyond(arena, member, first), *fewer = flags_beyond(arena, first, member);
        if (*more)
            remarks_add(remarks, "flags", arena_format(arena, "unlike run %zu, with %s", first->number, more),
                        run);
        if (*fewer)
            remarks_add(remarks, "flags",
                        arena_format(arena, "unlike run %zu, without %s", first->number, fewer), run);
    }
}

void environments_show(const Comparison *comparison, Pages *pages) {
    Remarks remarks = {.arena = comparison->arena, .run_count = comparison->count};
    for (const Member *member = comparison->members; member < comparison->members + comparison->count;
         member++)
        for (size_t i = 0; i < member->facts->count; i++)
            add_fact(comparison, &remarks, &member->facts->list[i]);
    add_flags(comparison, &remarks);
    pages_add(pages, BLOCK_CHAPTER, "What differs in the environments");
    remarks_show(&remarks, pages, "|value|runs", NULL);
    if (!remarks.count)
        pages_add(pages, BLOCK_PARAGRAPH, "Nothing that the runs record.");
}
