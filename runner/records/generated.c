// Words for a generated loop.
#include "records/generated.h"

#include <string.h>

const char *const generated_metric_names[2] = {"throughput", "latency"};

const char *generated_remark(Arena *arena, const GeneratedLoop *loop) {
    if (!loop->reference)
        return loop->note;
    return arena_format(arena, "it includes the `%.*s` that closes the chain%s%s",
                        (int)strcspn(loop->reference, " "), loop->reference, loop->note ? "; " : "",
                        loop->note ? loop->note : "");
}
