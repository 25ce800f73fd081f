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
char *render_html(const Document *document, const char *title);

typedef struct {
    guint text_width; // as in a TextStyle
    guint width;      // a longer line, such as a wide row, takes several; 0 where none does
} Screen;

// Shortens the longest tables and lists, and then drops blocks, until it has at most so many lines
// as text on that `screen`, or for NULL as Markdown.
void document_fit(Document *document, guint most_lines, const Screen *screen);
// Folds whatever of its Markdown would lie beyond that line.
void document_fold_from(Document *document, guint line);
// Ends the `open` fold and begins `fold`, if they differ. Either may be NULL. Returns `fold`.
const char *html_change_fold(GString *out, const char *open, const char *fold);
// Escapes a document's text, and turns its marks into tags.
void html_append(GString *out, const char *text);
// Escapes text that has no marks, such as a user's.
void html_append_plain(GString *out, const char *text);
// Adds a drawing to the document. Takes `html`, in which users' text must have gone through
// html_append.
void html_figure(Document *document, GString *html, const char *caption);
