// A run folder: its info (run.csv), and its manifest, which lists the raw files with their checksums.
// docs/run-folder.md describes the format.
//
// A file belongs to the run only once the manifest lists it, and the manifest is replaced in one step. So a
// run can be killed at any moment, and its folder is still consistent.
#pragma once

#include "base/file.h"
#include "base/hash.h"
#include "records/properties.h"
#include "store/csv.h"

// Only a folder that has reused measurements gets the newer format, so that older releases open the others.
enum { USUAL_FORMAT = 2, FORMAT_WITH_EARLIER_RUNS = 3, NEWEST_FORMAT = FORMAT_WITH_EARLIER_RUNS };
enum { MAX_SCRIPT_BYTES = 16 << 20 };

typedef struct {
    const char *name; // relative to the folder
    FileChecksum checksum;
    bool checked; // it is a CSV file that has been read in full
    bool edited;  // the file has been read, and it differs from what the run wrote
} ManifestEntry;

typedef struct {
    Arena *arena;
    const char *path;
    int format;
    Properties info;
    ManifestEntry *entries;
    size_t entry_count;
    Map entries_by_name;
    Map files_read; // by inode
    int lock;       // a descriptor
} Folder;

// Makes the folder, or uses an empty one, and locks it. If that fails because the folder has files in it or
// another run has locked it, `occupied` is set.
bool folder_create(Arena *arena, const char *path, Folder *folder, bool *occupied, Error *error);
void folder_set_format(Folder *folder, int format);
// Whether a run got as far as writing a manifest there.
bool folder_holds_run(Arena *arena, const char *path);
// Removes the lone run.csv that a run leaves if it is killed before its first manifest.
void folder_clear_unstarted(Arena *arena, const char *path);
// Reads the info and the manifest.
bool folder_open(Arena *arena, const char *path, Folder *folder, Error *error);
// Keeps other runs out until this process ends.
bool folder_lock(Folder *folder, Error *error);
// Writes the info and the manifest, which makes the files written since the last commit part of the run.
bool folder_commit(Folder *folder, Error *error);
// Takes a measurement's files out of the manifest. They can then be replaced without a moment at which they
// and the manifest disagree.
bool folder_forget(Folder *folder, const char *stem, Error *error);

const char *folder_path(const Folder *folder, const char *name);
// 0 unless the file is one that may be read.
size_t folder_file_size(const Folder *folder, const char *name);
// NULL if the manifest does not list the file.
ManifestEntry *folder_entry(const Folder *folder, const char *name);
// Sets the error for a file that the manifest should list and does not. Returns false.
bool folder_fail_unlisted(const Folder *folder, const char *name, Error *error);
Contents folder_render_manifest(const Folder *folder);

// ---- Scripts and other whole files

bool folder_write_text(Folder *folder, const char *name, Contents contents, Error *error);
bool folder_read_text(Folder *folder, const char *name, Contents *contents, Error *error);
// Whether the run wrote these contents to the file of that name, line ends aside.
bool folder_holds_text(const Folder *folder, const char *name, Contents contents);
// Copies one of `from`'s files with its checksum, so that an edit still shows in the copy.
bool folder_copy(Folder *from, const ManifestEntry *entry, Folder *to, const char *name, Error *error);

// ---- CSV files

bool folder_write_csv(Folder *folder, const char *name, CsvHeader header, RowsWriter *write,
                      const void *context, Error *error);
// A file with fewer or more rows than the run wrote is an error. Other changes only mark its entry as edited.
bool folder_read_csv(Folder *folder, const char *name, CsvHeader header, RowVisitor *visit, void *context,
                     Error *error);
// Does the same checks on all of a file's columns, unless the file has been read already.
bool folder_verify_csv(Folder *folder, const ManifestEntry *entry, Error *error);
// A derived file is computed from the raw ones. The manifest does not list it, and it is never read.
bool folder_write_derived(const Folder *folder, const char *name, CsvHeader header, RowsWriter *write,
                          const void *context, Error *error);
