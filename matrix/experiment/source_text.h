// An experiment file made safe for libconfig, which silently joins strings that lack a comma,
// drops all that follows an open comment, wraps large integers, and exits on a bad @include.
// What is harmless (a BOM, CRLF, a trailing comma) is mended; the rest is refused by name. The
// grammar is left to libconfig.
#pragma once

#include "matrix/owner.h"

typedef struct {
    GString *text;      // includes are spliced in and comments are gone
    GPtrArray *origins; // "file:line" for each line of `text`
    gsize bytes_read;
} SourceText;

SourceText *source_text_read(const char *path, GError **error);
// Borrowed. Lines count from 1.
const char *source_text_origin(const SourceText *source, guint line);
DEFINE_FREE(SourceText, source_text_free, text, origins)
