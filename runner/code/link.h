// Places an object's sections and resolves its references.
#pragma once

#include "code/image.h"
#include "code/object.h"

// The size of this system's transparent huge pages: 2 MiB, but 32 or 512 on Arm with larger base pages.
uint64_t link_huge_page_bytes(void);
// The address of each buffer's symbol, in the order of kernel->data.
const uint64_t *link_place_data(Arena *arena, const Kernel *kernel);
// `globals` receives, for a C kernel, the address of each name in kernel->expected.
bool link_image(Arena *arena, const Kernel *kernel, size_t thread, const Object *object, const uint64_t *data,
                Image *image, uint64_t *globals, Error *error);
// A function of the C library, in this process; NULL if there is none of that name.
void *link_find_import(const char *name);
