// Numbers headings and captions, the same way in every format.
#include "numbering.h"

const char *numbering_next(Numbering *numbering, Scratch *scratch, const Block *block) {
    if (block->kind == BLOCK_CHAPTER) {
        numbering->sections = 0;
        return scratch_format(scratch, "%zu", ++numbering->chapters);
    }
    if (block->kind == BLOCK_SECTION && numbering->chapters)
        return scratch_format(scratch, "%zu.%zu", numbering->chapters, ++numbering->sections);
    if (!block->text)
        return NULL;
    if (block->kind == BLOCK_TABLE)
        return scratch_format(scratch, "Table %zu.", ++numbering->tables);
    if (block->kind == BLOCK_LISTING)
        return scratch_format(scratch, "Listing %zu.", ++numbering->listings);
    return block_is_figure(block) ? scratch_format(scratch, "Figure %zu.", ++numbering->figures) : NULL;
}
