// A run folder's facts and manifest.
#include "store/folder.h"

#include "base/hash.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define FACTS_FILE "run.csv"
#define MANIFEST_FILE "manifest.csv"
#define MANIFEST_COLUMNS "file,rows,checksum"

const char *folder_path(const Folder *folder, const char *name) {
    return arena_format(folder->arena, "%s/%s", folder->path, name);
}

Entry *folder_entry(const Folder *folder, const char *name) {
    for (size_t i = 0; i < folder->entry_count; i++)
        if (text_equal(folder->entries[i].name, name))
            return &folder->entries[i];
    return NULL;
}

static void record(Folder *folder, const char *name, Seal seal) {
    Entry *entry = folder_entry(folder, name);
    entry = entry ? entry : PUSH(folder->arena, folder->entries, folder->entry_count);
    *entry = (Entry){arena_text(folder->arena, name), seal, false};
}

static Header header_of(const Folder *folder, const char *names) {
    Header header = {0};
    header_add(folder->arena, &header, names);
    return header;
}

bool folder_lock(Folder *folder, Error *error) {
    folder->lock = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->lock < 0)
        return FAIL(error, "cannot open %s: %s", folder->path, strerror(errno));
    return flock(folder->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           REFUSE(error, "another run is writing to %s", folder->path);
}

bool folder_create(Arena *arena, const char *path, Folder *folder, bool *taken, Error *error) {
    *folder = (Folder){.arena = arena, .path = path};
    const char **names;
    size_t count = 0;
    *taken = false;
    if (!file_make_directories(path, error))
        return false;
    if (!folder_lock(folder, error)) {
        *taken = error->bad_input;
        return false;
    }
    if (!file_list(arena, path, &names, &count, error))
        return false;
    if ((*taken = count > 0))
        close(folder->lock);
    folder->format = FOLDER_FORMAT;
    facts_set(arena, &folder->facts, "format", arena_format(arena, "%d", FOLDER_FORMAT));
    return !*taken || REFUSE(error,
                             "%s is not empty, and a run is never overwritten; choose another folder, or add "
                             "--resume to complete the run in it",
                             path);
}

void folder_clear_unstarted(Arena *arena, const char *path) {
    const char **names;
    size_t count = 0;
    Error ignored;
    output_remove_partial(path);
    const char *facts = arena_format(arena, "%s/" FACTS_FILE, path), *header = file_first_line(arena, facts);
    if (file_list(arena, path, &names, &count, &ignored) && count == 1 && header &&
        text_starts(header, FACTS_COLUMNS))
        remove(facts);
}

static bool make_room_for(const Folder *folder, const char *name, Error *error) {
    const char *slash = strrchr(name, '/');
    return !slash || file_make_directories(
                         folder_path(folder, arena_copy(folder->arena, name, (size_t)(slash - name))), error);
}

static bool write_sheet(const Folder *folder, const char *name, Header header, RowsWriter *write,
                        const void *context, Seal *seal, Error *error) {
    Output output;
    if (!make_room_for(folder, name, error) || !output_open(&output, folder_path(folder, name), error))
        return false;
    SheetWriter writer = sheet_start(output.stream, header);
    write(context, &writer);
    *seal = writer.seal;
    return output_close(&output, error);
}

bool folder_write_sheet(Folder *folder, const char *name, Header header, RowsWriter *write,
                        const void *context, Error *error) {
    Seal seal;
    if (!write_sheet(folder, name, header, write, context, &seal, error))
        return false;
    record(folder, name, seal);
    return true;
}

bool folder_write_derived(const Folder *folder, const char *name, Header header, RowsWriter *write,
                          const void *context, Error *error) {
    Seal ignored;
    return write_sheet(folder, name, header, write, context, &ignored, error);
}

Contents folder_render_sheet(Arena *arena, Header header, RowsWriter *write, const void *context) {
    Contents rendered = {0};
    FILE *stream = open_memstream(&rendered.bytes, &rendered.length);
    SheetWriter writer = sheet_start(stream, header);
    write(context, &writer);
    fclose(stream);
    Contents kept = {arena_copy(arena, rendered.bytes, rendered.length), rendered.length};
    free(rendered.bytes);
    return kept;
}

// A stranger's folder must not make `report` attach a file from elsewhere.
static bool find_entry(Folder *folder, const char *name, Entry **entry, Error *error) {
    char *home = realpath(folder->path, NULL), *target = realpath(folder_path(folder, name), NULL);
    bool escapes = home && target && !(text_starts(target, home) && target[strlen(home)] == '/');
    free(home);
    free(target);
    if (escapes)
        return FAIL(error, "%s leads outside the run folder", folder_path(folder, name));
    *entry = folder_entry(folder, name);
    return *entry || FAIL(error, "%s does not list %s; it is cut short or damaged",
                          folder_path(folder, MANIFEST_FILE), name);
}

bool folder_read_sheet(Folder *folder, const char *name, Header header, RowVisitor *visit, void *context,
                       Error *error) {
    Entry *entry;
    Seal seal;
    if (!find_entry(folder, name, &entry, error) ||
        !sheet_read(folder_path(folder, name), header, visit, context, &seal, error))
        return false;
    entry->edited = seal.checksum != entry->seal.checksum;
    return seal.rows == entry->seal.rows ||
           FAIL(error, "%s has %" PRIu64 " rows, but the run wrote %" PRIu64 "; it is %s",
                folder_path(folder, name), seal.rows, entry->seal.rows,
                seal.rows < entry->seal.rows ? "cut short, or rows were removed" : "edited");
}

// Line ends are left out, because version control changes them.
static Seal seal_of_text(Contents contents) {
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < contents.length; i++)
        if (contents.bytes[i] != '\r')
            hash = hash_bytes(hash, &contents.bytes[i], 1);
    return (Seal){0, hash};
}

bool folder_write_text(Folder *folder, const char *name, Contents contents, Error *error) {
    record(folder, name, seal_of_text(contents));
    return make_room_for(folder, name, error) &&
           file_write(folder_path(folder, name), contents.bytes, contents.length, error);
}

bool folder_holds_text(const Folder *folder, const char *name, Contents contents) {
    const Entry *entry = folder_entry(folder, name);
    return entry && entry->seal.checksum == seal_of_text(contents).checksum;
}

bool folder_read_text(Folder *folder, const char *name, Contents *contents, Error *error) {
    Entry *entry;
    if (!find_entry(folder, name, &entry, error) ||
        !file_read(folder->arena, folder_path(folder, name),
                   text_ends(name, ".lua") ? MOST_SCRIPT_BYTES : SIZE_MAX - 1, contents, error))
        return false;
    if (text_ends(name, ".lua"))
        entry->edited = !folder_holds_text(folder, name, *contents);
    return true;
}

void folder_write_facts(const void *context, SheetWriter *writer) {
    const Facts *facts = context;
    for (size_t i = 0; i < facts->count; i++) {
        sheet_text(writer, facts->list[i].key);
        sheet_text(writer, facts->list[i].value);
    }
}

static void write_entries(const void *context, SheetWriter *writer) {
    const Folder *folder = context;
    for (const Entry *entry = folder->entries; entry < folder->entries + folder->entry_count; entry++) {
        sheet_text(writer, entry->name);
        sheet_integer(writer, entry->seal.rows);
        sheet_text(writer, arena_format(folder->arena, "c%016" PRIx64, entry->seal.checksum));
    }
}

Contents folder_render_manifest(const Folder *folder) {
    return folder_render_sheet(folder->arena, header_of(folder, MANIFEST_COLUMNS), write_entries, folder);
}

bool folder_commit(Folder *folder, Error *error) {
    return folder_write_sheet(folder, FACTS_FILE, header_of(folder, FACTS_COLUMNS), folder_write_facts,
                              &folder->facts, error) &&
           folder_write_derived(folder, MANIFEST_FILE, header_of(folder, MANIFEST_COLUMNS), write_entries,
                                folder, error);
}

static bool is_sheet_of(const char *name, const char *prefix) {
    return text_starts(name, prefix) && text_ends(name, ".csv") && !strchr(name + strlen(prefix), '/');
}

bool folder_forget(Folder *folder, const char *prefix, Error *error) {
    size_t kept = 0, before = folder->entry_count;
    for (size_t i = 0; i < before; i++)
        if (!is_sheet_of(folder->entries[i].name, prefix))
            folder->entries[kept++] = folder->entries[i];
    folder->entry_count = kept;
    return kept == before || folder_commit(folder, error);
}

static void read_fact(void *context, SheetRow *row) {
    Folder *folder = context;
    const char *key = arena_text(folder->arena, row_text(row));
    facts_set(folder->arena, &folder->facts, key, arena_text(folder->arena, row_text(row)));
}

bool folder_read_facts(Arena *arena, const char *path, Facts *facts, Seal *seal, Error *error) {
    Folder holder = {.arena = arena, .facts = *facts};
    bool read = sheet_read(path, header_of(&holder, FACTS_COLUMNS), read_fact, &holder, seal, error);
    *facts = holder.facts;
    return read;
}

static void read_entry(void *context, SheetRow *row) {
    const char *name = row_text(row);
    if (!*name || *name == '/' || text_match(NULL, name, "(^|/)\\.\\.(/|$)", NULL, 0))
        row_reject(row, "is not inside the run folder");
    uint64_t rows = row_integer(row, UINT32_MAX);
    const char *checksum = row_text(row);
    if (!text_match(NULL, checksum, "^c[0-9a-f]{16}$", NULL, 0))
        row_reject(row, "is cut short or damaged");
    else
        record(context, name, (Seal){rows, strtoull(checksum + 1, NULL, 16)});
}

bool folder_open(Arena *arena, const char *path, Folder *folder, Error *error) {
    *folder = (Folder){.arena = arena, .path = path};
    const char *facts = folder_path(folder, FACTS_FILE);
    Seal seal, ignored;
    Entry *entry;
    int64_t format;
    if (!folder_read_facts(arena, facts, &folder->facts, &seal, error))
        return file_exists(facts) ? false : WITHIN(error, "%s is not a run folder: ", path);
    if (!text_to_integer(facts_get(&folder->facts, "format"), &format) || format < 1 ||
        format > FOLDER_FORMAT)
        return FAIL(error,
                    "%s has format \"%s\", and this cyclebook reads formats 1 to %d; use a newer cyclebook",
                    facts, facts_get(&folder->facts, "format"), FOLDER_FORMAT);
    folder->format = (int)format;
    if (!sheet_read(folder_path(folder, MANIFEST_FILE), header_of(folder, MANIFEST_COLUMNS), read_entry,
                    folder, &ignored, error) ||
        !find_entry(folder, FACTS_FILE, &entry, error))
        return false;
    entry->edited = seal.checksum != entry->seal.checksum;
    return seal.rows >= entry->seal.rows || FAIL(error, "%s is cut short, or rows were removed", facts);
}
