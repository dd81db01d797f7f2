// A run folder's info and manifest.
#include "store/folder.h"

#include "base/budget.h"
#include "base/hash.h"
#include "base/text.h"
#include "store/confine.h"
#include "store/file_names.h"
#include "store/properties_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define MANIFEST_COLUMNS "file,rows,checksum"

const char *folder_path(const Folder *folder, const char *name) {
    return arena_format(folder->arena, "%s/%s", folder->path, name);
}

size_t folder_file_size(const Folder *folder, const char *name) {
    struct stat status;
    return confine_check_file(folder->path, name, &status, &(Error){0}) ? (size_t)status.st_size : 0;
}

ManifestEntry *folder_entry(const Folder *folder, const char *name) {
    ManifestEntry *indexed = map_get(&folder->entries_by_name, hash_text(HASH_START, name));
    if (!indexed || text_equal(indexed->name, name))
        return indexed;
    for (size_t i = 0; i < folder->entry_count; i++) // two names have the same hash
        if (text_equal(folder->entries[i].name, name))
            return &folder->entries[i];
    return NULL;
}

// Indexes the entries from `first` on. If the entries have moved, that must be 0.
static void index_entries(Folder *folder, size_t first) {
    if (!first)
        folder->entries_by_name = (Map){0};
    for (ManifestEntry *entry = folder->entries + first; entry < folder->entries + folder->entry_count;
         entry++)
        *map_slot(folder->arena, &folder->entries_by_name, hash_text(HASH_START, entry->name)) = entry;
}

static ManifestEntry *add_entry(Folder *folder, const char *name) {
    const ManifestEntry *before = folder->entries;
    ManifestEntry *entry = PUSH(folder->arena, folder->entries, folder->entry_count);
    entry->name = name;
    index_entries(folder, folder->entries == before ? folder->entry_count - 1 : 0);
    return entry;
}

bool folder_fail_unlisted(const Folder *folder, const char *name, Error *error) {
    return FAIL(error, "%s does not list %s; it is cut short or damaged", folder_path(folder, MANIFEST_FILE),
                name);
}

static void add_to_manifest(Folder *folder, const char *name, FileChecksum checksum) {
    ManifestEntry *entry = folder_entry(folder, name);
    entry = entry ? entry : add_entry(folder, name);
    *entry = (ManifestEntry){arena_text(folder->arena, name), .checksum = checksum};
}

bool folder_lock(Folder *folder, Error *error) {
    folder->lock = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->lock < 0)
        return FAIL(error, "cannot open %s: %s", folder->path, strerror(errno));
    return flock(folder->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           REFUSE(error, "another run is writing to %s", folder->path);
}

void folder_set_format(Folder *folder, int format) {
    folder->format = format;
    properties_set(folder->arena, &folder->info, "format", arena_format(folder->arena, "%d", format));
}

bool folder_create(Arena *arena, const char *path, Folder *folder, bool *occupied, Error *error) {
    *folder = (Folder){.arena = arena, .path = path};
    const char **names;
    size_t count = 0;
    *occupied = false;
    if (!file_make_directories(path, error))
        return false;
    if (!folder_lock(folder, error)) {
        *occupied = error->bad_input;
        return false;
    }
    if (!file_list(arena, path, &names, &count, error))
        return false;
    *occupied = count > 0;
    if (*occupied)
        close(folder->lock);
    folder_set_format(folder, USUAL_FORMAT);
    return !*occupied ||
           REFUSE(error,
                  "%s is not empty, and a run is never overwritten; choose another folder, or add "
                  "--resume to complete the run in it",
                  path);
}

bool folder_holds_run(Arena *arena, const char *path) {
    return file_exists(arena_format(arena, "%s/" MANIFEST_FILE, path));
}

void folder_clear_unstarted(Arena *arena, const char *path) {
    const char **names;
    size_t count = 0;
    Error ignored;
    output_remove_partial(path);
    const char *info = arena_format(arena, "%s/" INFO_FILE, path);
    const char *header = confine_check_file(path, INFO_FILE, &(struct stat){0}, &ignored)
                             ? file_first_line(arena, info)
                             : NULL;
    if (file_list(arena, path, &names, &count, &ignored) && count == 1 && header &&
        text_starts(header, PROPERTY_COLUMNS))
        remove(info);
}

static bool write_csv(const Folder *folder, const char *name, CsvHeader header, RowsWriter *write,
                      const void *context, FileChecksum *checksum, Error *error) {
    Output output;
    if (!confine_make_folders(folder->path, name, error) ||
        !output_open(&output, folder_path(folder, name), error))
        return false;
    CsvWriter writer = csv_start(output.stream, header);
    write(context, &writer);
    *checksum = writer.checksum;
    return output_close(&output, error);
}

bool folder_write_csv(Folder *folder, const char *name, CsvHeader header, RowsWriter *write,
                      const void *context, Error *error) {
    FileChecksum checksum;
    if (!write_csv(folder, name, header, write, context, &checksum, error))
        return false;
    add_to_manifest(folder, name, checksum);
    return true;
}

bool folder_write_derived(const Folder *folder, const char *name, CsvHeader header, RowsWriter *write,
                          const void *context, Error *error) {
    FileChecksum ignored;
    return write_csv(folder, name, header, write, context, &ignored, error);
}

static bool check_file(const Folder *folder, const char *name, struct stat *status, Error *error) {
    budget_doing("reading %s", folder_path(folder, name));
    return confine_check_file(folder->path, name, status, error);
}

static bool find_entry(const Folder *folder, const char *name, ManifestEntry **entry, Error *error) {
    *entry = folder_entry(folder, name);
    return *entry || folder_fail_unlisted(folder, name, error);
}

// Only real data may add to the budget. A file that has fewer rows than its entry says ends the job, and one
// that is linked under many names counts once.
static void allow_for_rows(Folder *folder, const ManifestEntry *entry, const struct stat *status) {
    enum { COUNTED_ROW_BYTES = 32 }; // shorter rows count in proportion; a sample's has about 50
    uint64_t inode = hash_number(hash_number(HASH_START, status->st_dev), status->st_ino);
    void **read = map_slot(folder->arena, &folder->files_read, inode);
    uint64_t max_rows = (uint64_t)status->st_size / COUNTED_ROW_BYTES;
    if (!*read)
        budget_allow(0, entry->checksum.rows < max_rows ? entry->checksum.rows : max_rows);
    *read = folder; // any pointer will do
}

bool folder_read_csv(Folder *folder, const char *name, CsvHeader header, RowVisitor *visit, void *context,
                     Error *error) {
    ManifestEntry *entry;
    FileChecksum checksum;
    struct stat status;
    if (!find_entry(folder, name, &entry, error) || !check_file(folder, name, &status, error))
        return false;
    allow_for_rows(folder, entry, &status);
    if (!csv_read_file(folder_path(folder, name), header, visit, context, &checksum, error))
        return false;
    entry->edited = checksum.hash != entry->checksum.hash;
    entry->checked = checksum.rows == entry->checksum.rows;
    return entry->checked ||
           FAIL(error, "%s has %" PRIu64 " rows, but the run wrote %" PRIu64 "; it is %s",
                folder_path(folder, name), checksum.rows, entry->checksum.rows,
                checksum.rows < entry->checksum.rows ? "cut short, or rows were removed" : "edited");
}

bool folder_verify_csv(Folder *folder, const ManifestEntry *entry, Error *error) {
    return entry->checked || folder_read_csv(folder, entry->name, (CsvHeader){0}, NULL, NULL, error);
}

// Carriage returns are left out, because version control may change a script's line ends.
static FileChecksum checksum_of_text(Contents contents) {
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < contents.length; i++)
        if (contents.bytes[i] != '\r')
            hash = hash_bytes(hash, &contents.bytes[i], 1);
    return (FileChecksum){0, hash};
}

bool folder_write_text(Folder *folder, const char *name, Contents contents, Error *error) {
    add_to_manifest(folder, name, checksum_of_text(contents));
    return confine_make_folders(folder->path, name, error) &&
           file_write(folder_path(folder, name), contents.bytes, contents.length, error);
}

bool folder_holds_text(const Folder *folder, const char *name, Contents contents) {
    const ManifestEntry *entry = folder_entry(folder, name);
    return entry && entry->checksum.hash == checksum_of_text(contents).hash;
}

bool folder_read_text(Folder *folder, const char *name, Contents *contents, Error *error) {
    ManifestEntry *entry;
    if (!find_entry(folder, name, &entry, error) || !check_file(folder, name, &(struct stat){0}, error) ||
        !file_read(folder->arena, folder_path(folder, name),
                   text_ends(name, ".lua") ? MAX_SCRIPT_BYTES : SIZE_MAX - 1, contents, error))
        return false;
    if (text_ends(name, ".lua"))
        entry->edited = !folder_holds_text(folder, name, *contents);
    return true;
}

bool folder_copy(Folder *from, const ManifestEntry *entry, Folder *to, const char *name, Error *error) {
    Arena scratch = {0};
    Contents contents;
    bool copied = check_file(from, entry->name, &(struct stat){0}, error) &&
                  file_read(&scratch, folder_path(from, entry->name), SIZE_MAX - 1, &contents, error) &&
                  confine_make_folders(to->path, name, error) &&
                  file_write(folder_path(to, name), contents.bytes, contents.length, error);
    if (copied)
        add_to_manifest(to, name, entry->checksum);
    arena_free(&scratch);
    return copied;
}

static void write_manifest_rows(const void *context, CsvWriter *writer) {
    const Folder *folder = context;
    for (const ManifestEntry *entry = folder->entries; entry < folder->entries + folder->entry_count;
         entry++) {
        csv_write_text(writer, entry->name);
        csv_write_integer(writer, entry->checksum.rows);
        char checksum[sizeof "c0123456789abcdef"];
        snprintf(checksum, sizeof checksum, "c%016" PRIx64, entry->checksum.hash);
        csv_write_text(writer, checksum);
    }
}

Contents folder_render_manifest(const Folder *folder) {
    return csv_render(folder->arena, csv_header(folder->arena, MANIFEST_COLUMNS), write_manifest_rows,
                      folder);
}

bool folder_commit(Folder *folder, Error *error) {
    return folder_write_csv(folder, INFO_FILE, csv_header(folder->arena, PROPERTY_COLUMNS),
                            properties_file_write_rows, &folder->info, error) &&
           folder_write_derived(folder, MANIFEST_FILE, csv_header(folder->arena, MANIFEST_COLUMNS),
                                write_manifest_rows, folder, error);
}

bool folder_forget(Folder *folder, const char *stem, Error *error) {
    size_t kept = 0, before = folder->entry_count;
    for (size_t i = 0; i < before; i++)
        if (!stored_is_csv_of(folder->entries[i].name, stem))
            folder->entries[kept++] = folder->entries[i];
    folder->entry_count = kept;
    if (kept < before)
        index_entries(folder, 0);
    return kept == before || folder_commit(folder, error);
}

static void read_manifest_row(void *context, CsvRow *row) {
    const char *name = csv_row_text(row);
    if (!confine_is_plain_name(name))
        csv_row_reject(row, "is not inside the run folder");
    uint64_t rows = csv_row_integer(row, UINT32_MAX);
    const char *hash = csv_row_text(row);
    if (!text_match(NULL, hash, "^c[0-9a-f]{16}$", NULL, 0))
        csv_row_reject(row, "is cut short or damaged");
    else
        add_to_manifest(context, name, (FileChecksum){rows, strtoull(hash + 1, NULL, 16)});
}

bool folder_open(Arena *arena, const char *path, Folder *folder, Error *error) {
    *folder = (Folder){.arena = arena, .path = path};
    const char *info = folder_path(folder, INFO_FILE);
    FileChecksum checksum, ignored;
    ManifestEntry *entry;
    int64_t format;
    struct stat status;
    if (!check_file(folder, INFO_FILE, &status, error) ||
        !properties_file_read(arena, info, &folder->info, &checksum, error))
        return file_exists(info) ? false : WITHIN(error, "%s is not a run folder: ", path);
    if (!text_to_integer(properties_get(&folder->info, "format"), &format) || format < 1 ||
        format > NEWEST_FORMAT)
        return FAIL(error,
                    "%s has format \"%s\", and this cyclebook reads formats 1 to %d; use a newer cyclebook",
                    info, properties_get(&folder->info, "format"), NEWEST_FORMAT);
    folder->format = (int)format;
    if (!check_file(folder, MANIFEST_FILE, &status, error) ||
        !csv_read_file(folder_path(folder, MANIFEST_FILE), csv_header(folder->arena, MANIFEST_COLUMNS),
                       read_manifest_row, folder, &ignored, error) ||
        !find_entry(folder, INFO_FILE, &entry, error))
        return false;
    entry->edited = checksum.hash != entry->checksum.hash;
    return checksum.rows >= entry->checksum.rows ||
           FAIL(error, "%s is cut short, or rows were removed", info);
}
