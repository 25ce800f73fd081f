// What depends on whether a person is watching: colour, width, and progress that rewrites itself.
#pragma once

#include "reports/document/render.h"
#include "runners/progress.h"

// Prints to stdout as text.
void terminal_print_document(const Document *document);
// The same at the end of a run. That of a suite is cut to what its progress has left of a screen.
void terminal_print_summary(Document *document);
// The same in the `format` "md" or "html"; any other is text.
void terminal_print_as(const Document *document, const char *format, const char *title);
// Prints one line to stderr, with no control character of `text` getting through.
void terminal_print_line(const char *prefix, const char *text);
// The same after "optmatrix: ", unless this command has said it already.
void terminal_notice(const char *text);

// Progress on stderr. On a terminal it is one line, which gives way to all that is printed here.
// Elsewhere each activity gets a line when it first occurs, and a long one more now and then.
const Progress *terminal_progress(void);
// Names the part of the command that the next activities belong to. Takes `text`.
void terminal_begin_stage(char *text);
// From now on, few lines of progress stay on the screen.
void terminal_begin_suite(void);
// Wipes the line, until there is more progress.
void terminal_end_progress(void);
// From now on, what the tool tells g_debug() goes to stderr: each command and each decision.
void terminal_show_log(void);
