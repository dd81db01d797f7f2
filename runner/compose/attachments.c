// The files that a report carries inside it.
#include "compose/compose.h"

#include "results/instructions_csv.h"
#include "store/file_names.h"

// A small file is always attached. A large one is left out if it would take the total past the maximum.
enum { MAX_ATTACHED_BYTES = 40 << 20, ALWAYS_ATTACHED_BYTES = 1 << 20 };

typedef struct {
    RunResults *results;
    Attachment *list;
    size_t count, bytes;
} AttachmentList;

static bool has_room(AttachmentList *attached, const char *name, size_t bytes) {
    if (bytes <= ALWAYS_ATTACHED_BYTES || attached->bytes + bytes <= MAX_ATTACHED_BYTES)
        return true;
    warnings_add(attached->results->warnings, "%s is too large to attach to the PDF; keep the run folder",
                 name);
    return false;
}

static void attach(AttachmentList *attached, const char *name, Contents contents) {
    *PUSH(&attached->results->arena, attached->list, attached->count) =
        (Attachment){name, contents.bytes, contents.length};
    attached->bytes += contents.length;
}

// The claims and the summaries are rendered afresh, so that the PDF does not depend on their copies in the
// folder. The scripts attached are those that drew this report, which may be edited ones.
void compose_attachments(RunResults *results, Document *document) {
    enum { SUMMARY_ROW_BYTES = 80 };
    Arena *arena = &results->arena;
    Folder *folder = &results->run.folder;
    AttachmentList attached = {.results = results};
    attach(&attached, CLAIMS_FILE, results_claims_csv(results));
    Contents instructions = instructions_csv(results);
    if (instructions.bytes)
        attach(&attached, INSTRUCTIONS_FILE, instructions);
    attach(&attached, MANIFEST_FILE, folder_render_manifest(folder));
    for (const NotebookResults *notebook = results->notebooks;
         notebook < results->notebooks + results->notebook_count; notebook++) {
        attach(&attached, stored_script_name(arena, notebook->name), notebook->script);
        for (size_t i = 0; i < notebook->evaluated.measurement_count; i++) {
            const Measurement *measurement = notebook->measurements[i];
            const char *name =
                stored_file_name(arena, stored_stem(arena, notebook->name, measurement->name), FILE_SUMMARY);
            if (has_room(&attached, name,
                         measurement->point_count * measurement->points->estimate_count * SUMMARY_ROW_BYTES))
                attach(&attached, name, measurement_render_summary(arena, measurement));
        }
    }
    for (const ManifestEntry *entry = folder->entries; entry < folder->entries + folder->entry_count;
         entry++) {
        Contents contents;
        Error error;
        if (stored_notebook_of_script(arena, entry->name) ||
            !has_room(&attached, entry->name, file_size(folder_path(folder, entry->name))))
            continue;
        if (folder_read_text(folder, entry->name, &contents, &error))
            attach(&attached, entry->name, contents);
        else
            warnings_add(results->warnings, "not attached to the PDF: %s", error.message);
    }
    document->attachments = attached.list;
    document->attachment_count = attached.count;
}
