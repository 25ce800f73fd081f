// What depends on whether a person is watching: colour, width, and progress that rewrites itself.
#pragma once

#include "reports/document/render.h"
#include "runners/progress.h"

// Prints to stdout as text.
void terminal_print_document(const Document *document);
// The same in the `format` "md" or "html"; any other is text.
void terminal_print_as(const Document *document, const char *format, const char *title);
gboolean terminal_check_format(const char *format, const char *const *known, GError **error);
// Prints one line to stderr, with no control character of `text` getting through.
void terminal_print_line(const char *prefix, const char *text);
// The same after "optmatrix: ", unless this command has said it already.
void terminal_notice(const char *text);

// Progress on stderr: one line with the time left on a terminal, plain lines elsewhere.
Progress *terminal_progress_new(void);
// Also wipes the line.
void terminal_progress_free(Progress *progress);
// From now on, what the tool tells g_debug() goes to stderr: each command and each decision.
void terminal_show_log(void);
