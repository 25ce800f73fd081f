// Which variables of the environment may have their values stored and shown: those that compilers
// and build systems read. Any other may hold a password, so it is only ever named.
#pragma once

#include <glib.h>

extern const char *const compiler_variables[], *const build_system_variables[];

gboolean variable_is_listed(const char *name);
// The NAME of NAME=VALUE. The caller frees it, like the results below.
char *setting_name(const char *setting);

// `text`, which a program printed, with ${NAME} for each value of an unlisted variable. `settings`
// is the environment that the program had, or NULL for the tool's own. A value that could well be
// a word of the text itself stays: one of a few letters, or the path of a file.
char *variables_mask(const char *text, const char *const *settings);
// At most `bytes` of that, as UTF-8. Text must be masked before it is cut.
char *variables_mask_start(const char *text, gsize bytes);
// The same for `settings` that a build is known to use. It may have split them into words, so
// those are masked too.
char *variables_mask_used(const char *text, const char *const *settings);
// The same for source code or IR, which must still compile: only its strings are overwritten.
char *variables_mask_code(const char *code, const char *const *settings);

// Each adds to `names` variables that the tool has, apart from those of its session: one by name,
// those that a script refers to, and the same for a script in a file.
void variables_add(char ***names, const char *name);
void variables_add_mentioned(char ***names, const char *text);
void variables_add_mentioned_in_file(char ***names, const char *path);
