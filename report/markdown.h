// Writes a document as GitHub's Markdown.
#pragma once

#include "document.h"
#include "scratch.h"

Bytes markdown_write(Scratch *scratch, const Document *document);
