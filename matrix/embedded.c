#include "matrix/embedded.h"

#include <glib.h>
#include <string.h>

// Each file's path and then its text, each with a NUL after it. An empty path ends the list.
extern const unsigned char embedded_files[];

static const char *find_file(const char *path)
{
    for (const char *name = (const char *)embedded_files; *name;) {
        const char *text = name + strlen(name) + 1;
        if (strcmp(name, path) == 0)
            return text;
        name = text + strlen(text) + 1;
    }
    g_error("%s is not built in", path);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as one script names another.
static const char *text_up_to_next_part(const char *start)
{
    g_auto(GStrv) lines = g_strsplit(start, "\n", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (char **line = lines; line[0] && line[1] && !g_str_has_prefix(*line, "## ["); line++) {
        const char *bare = *line + strspn(*line, " ");
        if (g_str_has_prefix(*line, ". runners/"))
            g_string_append(text, text_up_to_next_part(find_file(*line + strlen(". "))));
        else if (!g_str_has_prefix(bare, "##") && !g_str_has_prefix(bare, "# shellcheck "))
            g_string_append_printf(text, "%s\n", *line);
    }
    return g_intern_string(text->str);
}

const char *embedded(const char *path)
{
    return text_up_to_next_part(find_file(path));
}

const char *embedded_part(const char *path, const char *name)
{
    g_autofree char *mark = g_strconcat("\n## [", name, "]", NULL);
    const char *found = strstr(find_file(path), mark);
    g_assert(found);
    return text_up_to_next_part(strchr(found + 1, '\n') + 1);
}
