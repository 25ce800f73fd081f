// Clang's profile as text: a header, then a record for each function, with blank lines between.
#include "runners/builds/family.h"

#include "matrix/pattern.h"
#include "runners/builds/pgo/functions.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

// `counts` has one on each line.
static guint64 largest_count(char *counts)
{
    guint64 peak = 0;
    for (; *counts; counts++) {
        const guint64 count = g_ascii_strtoull(counts, &counts, 10);
        peak = MAX(peak, count);
    }
    return peak;
}

char *clang_sift_text(const Build *build, const char *text, GArray *functions)
{
    GString *kept = g_string_new(NULL);
    matches_for_each (match, "^:\\w+\n", text)
        g_string_append(kept, match[0]);
    // A static function is "path:name", or "path;name" in later versions.
    matches_for_each (record,
                      "^(?:(.+)[:;])?([^#:;\n]+)\n# Func Hash:\n.*\n# Num Counters:\n.*\n"
                      "# Counter Values:\n((?:\\d+\n)*+)(?:.+\n)*+",
                      text)
        if (training_note(build, functions, record[2], record[1], largest_count(record[3])))
            g_string_append_printf(kept, "%s\n", record[0]);
    return g_string_free(kept, FALSE);
}

gboolean clang_sift_profile(const Build *build, GArray *functions, GError **error)
{
    g_autofree char *raw = build_path(build, "raw");
    const char *profdata = build->toolchain->profdata;
    g_autofree char *text =
        profdata
            ? child_query((const char *[]){profdata, "merge", "--text", raw, "-o", "-", NULL}, NULL)
            : NULL;
    if (!text) // the merge that follows will fail too, and say why
        return TRUE;

    g_autofree char *kept = clang_sift_text(build, text, functions);
    g_autofree char *subset = g_build_filename(raw, "subset.proftext", NULL);
    return !build->recipe->profile_subset ||
           (folder_reset(raw, error) && g_file_set_contents(subset, kept, -1, error));
}
