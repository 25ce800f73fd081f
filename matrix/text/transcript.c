#include "matrix/text/transcript.h"

#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/text/lines.h"
#include "matrix/words.h"

#include <string.h>

const char *const text_kind_names[KIND_COUNT] = {"perf stat", "perf report", "-ftime-report",
                                                 "-stats"};

static char *decode(const char *name, const char *bytes, gsize length, GError **error)
{
    const gboolean wide =
        length >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2));
    gsize decoded = length;
    bytes = length ? bytes : "";
    g_autofree char *text =
        wide ? g_convert(bytes, (gssize)length, "UTF-8", "UTF-16", NULL, &decoded, NULL)
             : g_strndup(bytes, length);
    if (text && g_str_has_prefix(text, "PERFILE2"))
        fail_input(error, "'%s' is a perf.data file; give the output of 'perf report --stdio -n'",
                   name);
    else if (!text || strlen(text) != decoded)
        fail_input(error, "'%s' is binary, or text in an unknown encoding; save it as UTF-8", name);
    else if (!text[strspn(text, " \t\r\n")])
        fail_input(
            error,
            "'%s' is empty; perf stat and the compilers report on standard error, which 2> saves",
            name);
    else
        return g_steal_pointer(&text);
    return NULL;
}

static char *list_kinds(const Transcript *transcript)
{
    GString *kinds = g_string_new(NULL);
    for (TextKind kind = 0; kind < KIND_COUNT; kind++)
        if (transcript_has(transcript, kind))
            g_string_append_printf(kinds, "%s%s", kinds->len ? " and " : "", text_kind_names[kind]);
    return g_string_free(kinds, FALSE);
}

// perf stat closes those outputs with its usual last lines, which alone would pass for the whole.
static gboolean check_not_split(const char *name, char **lines, GError **error)
{
    for (char **line = lines; *line; line++)
        if (**line && strchr("CSN#", **line) &&
            pattern_matches(
                "^(?:CPU\\d+|S\\d+(?:-[A-Z]\\w+)*|N\\d+)(?:\\s\\s+|,)(?:<not|\\d.*[a-z])|"
                "^#\\s+time\\s.*counts\\s+unit\\s+events",
                *line))
            return fail_input(error,
                              "'%s' has counts for each CPU or interval; run perf stat without -A, "
                              "-I and --per-*",
                              name);
    return TRUE;
}

static gboolean check_content(const Transcript *transcript, const char *text, GError **error)
{
    g_autofree char *kinds = list_kinds(transcript);
    if (!*kinds && strstr(text, "---Wall Time---"))
        return fail_input(error, "'%s' holds Clang's -ftime-report; only GCC's is read",
                          transcript->name);
    if (!*kinds)
        return fail_input(error,
                          "'%s' has no row of perf report --stdio, perf stat, GCC's -ftime-report "
                          "or LLVM's -stats",
                          transcript->name);
    const guint most = MAX(transcript->stat.counts->len,
                           MAX(transcript->times.passes->len, transcript->statistics->len));
    return most < MOST_FIGURES ||
           fail_input(error, "'%s' names too many events, passes or statistics; the limit is %d",
                      transcript->name, MOST_FIGURES - 1);
}

Transcript *transcript_read(const char *name, const char *bytes, gsize length, GError **error)
{
    g_autoptr(Transcript) transcript = g_new0(Transcript, 1);
    transcript->name = g_utf8_make_valid(name, -1);
    g_autofree char *text = decode(transcript->name, bytes, length, error);
    if (!text)
        return NULL;
    g_auto(GStrv) lines = lines_split(text);
    if (!check_not_split(transcript->name, lines, error))
        return NULL;
    transcript->stat = perf_stat_read(WORDS(lines));
    transcript->profiles = perf_report_read(WORDS(lines));
    transcript->times = time_report_read(WORDS(lines));
    transcript->statistics = llvm_stats_read(WORDS(lines), &transcript->statistic_blocks);
    return check_content(transcript, text, error) ? g_steal_pointer(&transcript) : NULL;
}

gboolean transcript_has(const Transcript *transcript, TextKind kind)
{
    const guint counts[KIND_COUNT] = {transcript->stat.counts->len, transcript->profiles->len,
                                      transcript->times.tables, transcript->statistics->len};
    return counts[kind] > 0;
}

gboolean transcripts_check_pair(const Transcript *before, const Transcript *after, GError **error)
{
    for (TextKind kind = 0; kind < KIND_COUNT; kind++)
        if (transcript_has(before, kind) && transcript_has(after, kind))
            return TRUE;
    g_autofree char *old_kinds = list_kinds(before);
    g_autofree char *new_kinds = list_kinds(after);
    return fail_input(error,
                      "'%s' holds %s output and '%s' holds %s output; give two of one kind, or one "
                      "file for a summary",
                      before->name, old_kinds, after->name, new_kinds);
}
