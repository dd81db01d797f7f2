// Reads and writes whole files, and handles directories.
#include "base/file.h"

#include "base/buffer.h"
#include "base/leftovers.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read(Arena *arena, const char *path, size_t limit_bytes, Contents *contents, Error *error) {
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    Buffer buffer = {0};
    char chunk[16384];
    while (buffer.length <= limit_bytes) {
        size_t length = fread(chunk, 1, sizeof chunk, stream);
        if (!length)
            break;
        buffer_add(&buffer, chunk, length);
    }
    int cause = ferror(stream) ? errno : 0;
    fclose(stream);
    contents->length = buffer.length;
    contents->bytes = buffer_finish(&buffer, arena);
    if (cause)
        return FAIL(error, "cannot read %s: %s", path, strerror(cause));
    if (contents->length > limit_bytes)
        return REFUSE(error, "%s is larger than the limit of %zu MiB", path, limit_bytes >> 20);
    return true;
}

const char *file_first_line(Arena *arena, const char *path) {
    Contents contents;
    Error ignored;
    if (!file_read(arena, path, 1 << 20, &contents, &ignored))
        return NULL;
    contents.bytes[strcspn(contents.bytes, "\n")] = '\0';
    return contents.bytes;
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

size_t file_size(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (size_t)status.st_size : 0;
}

bool file_is_same(const char *path, const char *other) {
    struct stat first, second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool file_is_directory(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_regular(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool file_make_directories(const char *path, Error *error) {
    Arena arena = {0};
    char *partial = arena_format(&arena, "%s/", path);
    bool made = true;
    leftovers_lock();
    for (char *slash = strchr(partial + 1, '/'); made && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        int cause = mkdir(partial, 0777) == 0 ? 0 : errno;
        if (cause && !file_is_directory(partial))
            made = FAIL(error, "cannot create the folder %s: %s", partial, strerror(cause));
        *slash = '/';
    }
    leftovers_unlock();
    arena_free(&arena);
    return made;
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static int by_bytes(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

bool file_list(Arena *arena, const char *path, const char ***names, size_t *count, Error *error) {
    struct dirent **entries;
    int found = scandir(path, &entries, is_visible, by_bytes);
    if (found < 0)
        return FAIL(error, "cannot read the folder %s: %s", path, strerror(errno));
    *count = (size_t)found;
    *names = NEW(arena, const char *, *count);
    for (size_t i = 0; i < *count; i++) {
        (*names)[i] = arena_text(arena, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return true;
}

// Whatever has the temporary name is removed first, and "x" refuses a link that appears there since.
bool output_open(Output *output, const char *path, Error *error) {
    Buffer temporary = {0};
    buffer_format(&temporary, "%s.%d.partial", path, (int)getpid());
    leftovers_lock();
    unlink(temporary.bytes);
    *output = (Output){.stream = fopen(temporary.bytes, "wbxe"), .path = path, .temporary = temporary.bytes};
    if (output->stream) {
        leftovers_add_path(temporary.bytes);
    } else {
        error_describe(error, false, "cannot write %s: %s", path, strerror(errno));
        buffer_free(&temporary);
    }
    leftovers_unlock();
    return output->stream;
}

bool output_open_named(Output *output, const char *path, Error *error) {
    struct stat status;
    if (lstat(path, &status) != 0 || S_ISREG(status.st_mode))
        return output_open(output, path, error);
    *output = (Output){.stream = fopen(path, "wbe"), .path = path};
    return output->stream || FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

bool output_close(Output *output, Error *error) {
    bool written = !ferror(output->stream);
    written = fclose(output->stream) == 0 && written;
    written = written && (!output->temporary || rename(output->temporary, output->path) == 0);
    if (!written)
        error_describe(error, false, "cannot write %s: %s", output->path, strerror(errno));
    if (output->temporary)
        leftovers_remove_path(output->temporary);
    free(output->temporary);
    return written;
}

static bool write_and_close(Output *output, const void *bytes, size_t length, Error *error) {
    if (length)
        fwrite(bytes, 1, length, output->stream);
    return output_close(output, error);
}

bool file_write(const char *path, const void *bytes, size_t length, Error *error) {
    Output output;
    return output_open(&output, path, error) && write_and_close(&output, bytes, length, error);
}

bool file_write_named(const char *path, const void *bytes, size_t length, Error *error) {
    Output output;
    return output_open_named(&output, path, error) && write_and_close(&output, bytes, length, error);
}

const char *scratch_create(Arena *arena, Error *error) {
    const char *parent = getenv("TMPDIR");
    char *pattern = arena_format(arena, "%s/cyclebook-XXXXXX", parent && *parent ? parent : "/tmp");
    leftovers_lock();
    const char *path = mkdtemp(pattern) ? realpath(pattern, NEW(arena, char, PATH_MAX)) : NULL;
    if (path)
        leftovers_add_path(path);
    else
        error_describe(error, false, "cannot create the folder %s: %s", pattern, strerror(errno));
    leftovers_unlock();
    return path;
}

void scratch_remove(const char *path) {
    leftovers_remove_path(path);
}

static int remove_if_partial(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return text_match(NULL, path, "\\.(csv|lua|pdf)\\.[0-9]+\\.partial$", NULL, 0) ? remove(path) : 0;
}

void output_remove_partial(const char *directory) {
    nftw(directory, remove_if_partial, 8, FTW_PHYS);
}
