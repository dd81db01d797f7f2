// Writes pages, links, bookmarks and attachments as a PDF file, through libharu.
#include "pdf.h"

#include <hpdf.h>

#include "attachments.h"
#include "unicode.h"

// libharu 2.3 holds 32,767 items in an array, and an attachment takes two.
enum { MAX_ATTACHMENTS = 16000, MAX_ATTACHMENT_BYTES = 1 << 30 };

typedef struct {
    RenderArena *arena;
    HPDF_Doc pdf;
    const PageLayout *pages;
    HPDF_Page *handles; // one for each page
} PdfWriter;

static void fail(HPDF_STATUS error, HPDF_STATUS detail, void *arena) {
    render_arena_fail(arena, "libharu failed with error 0x%04lX (detail %lu)", (unsigned long)error,
                      (unsigned long)detail);
}

void *pdf_open(RenderArena *arena) {
    HPDF_Doc pdf = HPDF_New(fail, arena);
    if (!pdf)
        render_arena_fail(arena, "out of memory");
    pdf->pdf_version = HPDF_VER_17;
    HPDF_SetCompressionMode(pdf, HPDF_COMP_ALL);
    return pdf;
}

void pdf_close(void *handle) {
    if (handle)
        HPDF_Free(handle);
}

// libharu's lower layers record an error without calling the handler.
static void *checked(const PdfWriter *writer, void *object) {
    if (!object || HPDF_GetError(writer->pdf) != HPDF_OK)
        fail(HPDF_GetError(writer->pdf), HPDF_GetErrorDetail(writer->pdf), writer->arena);
    return object;
}

static HPDF_Binary new_string(const PdfWriter *writer, Bytes bytes) {
    return checked(writer,
                   HPDF_Binary_New(writer->pdf->mmgr, (HPDF_BYTE *)bytes.data, (HPDF_UINT)bytes.length));
}

static void set_text(const PdfWriter *writer, HPDF_Dict dictionary, const char *key, const char *text) {
    HPDF_Dict_Add(dictionary, key, new_string(writer, unicode_to_utf16(writer->arena, text)));
}

static HPDF_Dict add_dictionary(const PdfWriter *writer, HPDF_Dict parent, const char *key) {
    HPDF_Dict child = checked(writer, HPDF_Dict_New(writer->pdf->mmgr));
    HPDF_Dict_Add(parent, key, child);
    return checked(writer, child);
}

static HPDF_Page add_page(const PdfWriter *writer, const Canvas *canvas, HPDF_Dict fonts) {
    HPDF_Page page = checked(writer, HPDF_AddPage(writer->pdf));
    HPDF_Page_SetWidth(page, (HPDF_REAL)writer->pages->width);
    HPDF_Page_SetHeight(page, (HPDF_REAL)writer->pages->height);
    HPDF_Dict_Add(checked(writer, HPDF_Dict_GetItem(page, "Resources", HPDF_OCLASS_DICT)), "Font", fonts);
    HPDF_Stream_Write(((HPDF_PageAttr)page->attr)->stream, (const HPDF_BYTE *)canvas->operators.data,
                      (HPDF_UINT)canvas->operators.length);
    return page;
}

// The y of the strip's top in PDF's coordinates, which grow upward.
static double top_of(const PdfWriter *writer, const Strip *strip) {
    return writer->pages->height - writer->pages->top - strip->top;
}

static HPDF_Destination destination(const PdfWriter *writer, const Strip *strip) {
    HPDF_Destination place = checked(writer, HPDF_Page_CreateDestination(writer->handles[strip->page]));
    // HPDF_Destination_SetXYZ refuses a zoom of 0, which is what leaves the reader's zoom alone.
    HPDF_Array_Clear(place);
    HPDF_Array_Add(place, writer->handles[strip->page]);
    HPDF_Array_AddName(place, "XYZ");
    HPDF_Array_AddNumber(place, 0);
    HPDF_Array_AddNumber(place, (HPDF_INT32)top_of(writer, strip) + 12);
    HPDF_Array_AddNumber(place, 0);
    return place;
}

static void add_links(const PdfWriter *writer, const Strip *strip) {
    for (const Link *link = strip->links; link; link = link->next) {
        if (!link->target)
            continue;
        double left = writer->pages->left + link->box.x, top = top_of(writer, strip) - link->box.y;
        HPDF_Rect area = {(HPDF_REAL)left, (HPDF_REAL)(top - link->box.height),
                          (HPDF_REAL)(left + link->box.width), (HPDF_REAL)top};
        HPDF_Annotation annotation =
            HPDF_Page_CreateLinkAnnot(writer->handles[strip->page], area, destination(writer, link->target));
        HPDF_LinkAnnot_SetBorderStyle(annotation, 0, 0, 0);
    }
}

static void add_bookmarks(const PdfWriter *writer) {
    HPDF_Outline chapter = NULL;
    for (size_t i = 0; i < writer->pages->heading_count; i++) {
        const Heading *heading = &writer->pages->headings[i];
        HPDF_Outline bookmark =
            HPDF_CreateOutline(writer->pdf, heading->is_section ? chapter : NULL, "", NULL);
        const char *text = heading->text ? heading->text : "";
        set_text(writer, bookmark, "Title",
                 heading->number ? render_arena_format(writer->arena, "%s %s", heading->number, text) : text);
        HPDF_Outline_SetDestination(bookmark, destination(writer, heading->strip));
        if (!heading->is_section)
            chapter = bookmark;
    }
    if (writer->pages->heading_count)
        HPDF_SetPageMode(writer->pdf, HPDF_PAGE_MODE_USE_OUTLINE);
}

static HPDF_Dict embed(const PdfWriter *writer, const Attachment *attachment) {
    if (attachment->length > MAX_ATTACHMENT_BYTES)
        render_arena_fail(writer->arena, "an attachment of %zu bytes is too large for a PDF",
                          attachment->length);
    HPDF_Dict file = checked(writer, HPDF_DictStream_New(writer->pdf->mmgr, writer->pdf->xref));
    HPDF_Dict_AddName(file, "Type", "EmbeddedFile");
    HPDF_Dict_AddNumber(add_dictionary(writer, file, "Params"), "Size", (HPDF_INT32)attachment->length);
    // For an empty stream libharu writes no bytes, and that is not valid as compressed data.
    if (attachment->length) {
        file->filter = HPDF_STREAM_FILTER_FLATE_DECODE;
        HPDF_Stream_Write(file->stream, attachment->bytes, (HPDF_UINT)attachment->length);
    }
    return file;
}

// Builds the name tree itself, because HPDF_AttachFile reads only from disk, and in libharu 2.3 corrupts the
// list when names come out of order.
static void add_attachments(const PdfWriter *writer, const Attachment *attachments, size_t count) {
    if (count > MAX_ATTACHMENTS)
        render_arena_fail(writer->arena, "%zu attachments are too many: the limit is %d", count,
                          MAX_ATTACHMENTS);
    const NamedAttachment *sorted = attachments_sort(writer->arena, attachments, count);
    HPDF_Dict tree =
        add_dictionary(writer, add_dictionary(writer, writer->pdf->catalog, "Names"), "EmbeddedFiles");
    HPDF_Array names = checked(writer, HPDF_Array_New(writer->pdf->mmgr));
    HPDF_Dict_Add(tree, "Names", names);
    for (size_t i = 0; i < count; i++) {
        HPDF_Dict specification = checked(writer, HPDF_Dict_New(writer->pdf->mmgr));
        HPDF_Xref_Add(writer->pdf->xref, specification);
        HPDF_Dict_AddName(specification, "Type", "Filespec");
        HPDF_Dict_Add(specification, "F", new_string(writer, sorted[i].name));
        HPDF_Dict_Add(specification, "UF", new_string(writer, sorted[i].name));
        HPDF_Dict_Add(add_dictionary(writer, specification, "EF"), "F", embed(writer, sorted[i].attachment));
        HPDF_Array_Add(names, new_string(writer, sorted[i].key));
        HPDF_Array_Add(names, specification);
    }
}

static Bytes save(const PdfWriter *writer) {
    HPDF_SaveToStream(checked(writer, writer->pdf));
    HPDF_UINT32 length = HPDF_GetStreamSize(writer->pdf);
    char *data = ALLOCATE(writer->arena, char, length);
    HPDF_ReadFromStream(writer->pdf, (HPDF_BYTE *)data, &length);
    return (Bytes){.data = data, .length = length};
}

Bytes pdf_write(RenderArena *arena, void *handle, Fonts *fonts, const PageLayout *pages,
                const Document *document) {
    PdfWriter writer = {
        .arena = arena, .pdf = handle, .pages = pages, .handles = ALLOCATE(arena, HPDF_Page, pages->count)};
    HPDF_Dict font_names = checked(&writer, fonts_finish(fonts));
    for (size_t i = 0; i < pages->count; i++) {
        writer.handles[i] = add_page(&writer, &pages->canvases[i], font_names);
        bytes_release(&pages->canvases[i].operators);
    }
    for (const Strip *strip = pages->strips; strip; strip = strip->next)
        add_links(&writer, strip);
    add_bookmarks(&writer);
    if (document->attachment_count)
        add_attachments(&writer, document->attachments, document->attachment_count);
    HPDF_SetInfoAttr(writer.pdf, HPDF_INFO_CREATOR, "cyclebook");
    if (document->title)
        set_text(&writer, writer.pdf->info, "Title", document->title);
    return save(&writer);
}
