#include "reports/bug/privacy.h"

#include "matrix/pattern.h"

#include <string.h>

// These tell nothing about anyone, and are words that a report needs.
static const char *const common_names[] = {
    "root", "user", "gcc", "clang", "llvm",   "cc",     "build", "test",      "main", "base",
    "cell", "host", "run", "ci",    "debian", "ubuntu", "linux", "localhost", NULL};

static void replace(char **text, const char *before, const char *literal, const char *after,
                    const char *replacement)
{
    if (!literal || strlen(literal) < 2)
        return;
    g_autofree char *escaped = g_regex_escape_string(literal, -1);
    g_autofree char *pattern = g_strconcat(before, escaped, after, NULL);
    g_autofree char *old = *text;
    *text = pattern_replace(pattern, old, replacement);
}

char *privacy_scrub(const Privacy *privacy, const char *original)
{
    char *text = g_strdup(original);
    replace(&text, "", privacy->work_folder, "(?![\\w.-])", ".");
    replace(&text, "", privacy->home, "(?![\\w.-])", "~");
    // The run may have been another user's.
    replace(&text, "(?<![.~])", "/home/", "[\\w.@-]+", "~");
    g_autofree char *short_host = g_strndup(privacy->host, strcspn(privacy->host, "."));
    const char *const names[][2] = {
        {privacy->host, "host"}, {short_host, "host"}, {privacy->user, "user"}};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (!g_strv_contains(common_names, names[i][0]))
            replace(&text, "(?:(?<![A-Za-z0-9])|(?<=-[DIL]))", names[i][0], "(?![A-Za-z0-9])",
                    names[i][1]);
    return text;
}

void privacy_scrub_document(const Privacy *privacy, Document *document)
{
    for (guint i = 0; i < document->blocks->len; i++) {
        const Block *block = document->blocks->pdata[i];
        for (guint j = 0; j < block->texts->len; j++) {
            g_autofree char *clean = privacy_scrub(privacy, block->texts->pdata[j]);
            block->texts->pdata[j] = (gpointer)say(document, "%s", clean);
        }
    }
}
