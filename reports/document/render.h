// The renderers of a document. Callers own the text.
#pragma once

#include "reports/document/document.h"

typedef struct {
    guint width; // prose and a table's last column wrap here
    gboolean colour;
    gboolean strict; // nothing at all passes the width, as mail needs
} TextStyle;

char *render_text(const Document *document, TextStyle style);
// GitHub's dialect.
char *render_markdown(const Document *document);
