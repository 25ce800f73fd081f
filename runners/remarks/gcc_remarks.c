// GCC tells of inlining and vectors through -fopt-info, but of clones and registers only in dumps.
#include "runners/remarks/hot_remarks.h"

#include "matrix/pattern.h"
#include "runners/binary/names.h"
#include "runners/process/folder.h"

#include <string.h>

// A function in a message, and its number in the call graph.
#define NODE "(.+?)/\\d+"
// The file that a message begins with, if it does.
#define PLACE "^(?:(.+?):\\d+:\\d+: )?"

static void read_inlining(const char *log, HotRemarks *hot)
{
    matches_for_each (said, PLACE "(?:optimized|note): +Inlin(?:ed|ing) " NODE " (?:into|to) " NODE,
                      log) {
        g_autofree char *text = g_strdup_printf("inlined %s into %s", said[2], said[3]);
        hot_remarks_about_function(hot, REMARK_INLINING, said[2], said[1], text);
    }
    // Early refusals are left out, since the real inliner decides again.
    matches_for_each (said, PLACE "\\w+: +not inlinable: " NODE " -> " NODE ", (.+)$", log) {
        g_autofree char *text =
            g_strdup_printf("did not inline %s into %s: %s", said[3], said[2], said[4]);
        hot_remarks_about_function(hot, REMARK_INLINING, said[3], said[1], text);
    }
}

static void read_vectors(const char *log, HotRemarks *hot)
{
    // Statements follow some reasons, with temporaries whose numbers differ in every build.
    matches_for_each (said,
                      "^(.+?):(\\d+):\\d+: (?:optimized|missed|note): +((?:loop|basic block)(?: "
                      "part)? vectorized.*|loop versioned for vec.*"
                      "|couldn't vectorize loop|not vectorized: (?:(?! [*_]|_\\d|\\.\\d)[^:=\n])*)",
                      log)
        hot_remarks_about_line(hot, REMARK_VECTORS, said[1], (int)strtol(said[2], NULL, 10), NULL,
                               g_strstrip(said[3]));
}

static void read_other_passes(const char *log, HotRemarks *hot)
{
    // Numbers of loops and blocks, and the counts in brackets, differ between any two builds.
    matches_for_each (said, "^(.+?):(\\d+):\\d+: optimized: ++(?!Inlin|.*vectoriz)([^(\n]*)", log) {
        g_autofree char *text = pattern_replace("(?i)(loop|bb) ?\\d+", g_strstrip(said[3]), "\\1");
        hot_remarks_about_line(hot, REMARK_OTHER, said[1], (int)strtol(said[2], NULL, 10), NULL,
                               text);
    }
}

static void read_clones(const char *dump, HotRemarks *hot)
{
    matches_for_each (said, "Creating a specialized node of " NODE ".*\n((?: +replacing .*\n)*)",
                      dump) {
        g_autofree char *values = pattern_replace(" +replacing (param #\\d+).* with const (.*)\n",
                                                  said[2], ", \\1 = \\2");
        g_autofree char *text =
            g_strconcat("cloned ", said[1], *values ? " with" : NULL, values + 1, NULL);
        hot_remarks_about_function(hot, REMARK_CLONING, said[1], NULL, text);
    }

    const char *function = "";
    matches_for_each (said,
                      "^Evaluating opportunities for " NODE
                      "\\.$|considering value (.+) for (param #\\d+).*\n"
                      ".*-> evaluation: ([\\d.]+), threshold: (\\d+)",
                      dump) {
        function = *said[1] ? said[1] : function;
        if (*said[1] || g_ascii_strtod(said[4], NULL) >= g_ascii_strtod(said[5], NULL))
            continue;
        g_autofree char *text =
            g_strdup_printf("a clone of %s with %s = %s scored %s, under the threshold of %s",
                            function, said[3], said[2], said[4], said[5]);
        // The value may be a function, which only a clone could have inlined.
        if (!hot_remarks_about_function(hot, REMARK_CLONING, said[2], NULL, text))
            hot_remarks_about_function(hot, REMARK_CLONING, function, NULL, text);
    }
}

static void read_registers(const char *dump, HotRemarks *hot)
{
    const char *symbol = "";
    matches_for_each (said,
                      "^;; Function .* \\((\\S+), funcdef_no|^\\+\\+\\+Costs: overall -?\\d+, reg "
                      "-?\\d+, mem (-?\\d+), ld (\\d+), st (\\d+)",
                      dump) {
        symbol = *said[1] ? said[1] : symbol;
        if (*said[1] || strtol(said[2], NULL, 10) <= 0)
            continue;
        g_autofree char *readable = name_readable(symbol);
        g_autofree char *text = g_strdup_printf(
            "IRA's costs in %s: %s for pseudos in memory, %s for loads, %s for stores", readable,
            said[2], said[3], said[4]);
        hot_remarks_about_function(hot, REMARK_REGISTERS, symbol, NULL, text);
    }
}

static void read_dumps(const Build *build, const char *pattern,
                       void (*read)(const char *, HotRemarks *), HotRemarks *hot)
{
    owned_for_each (const char, path, build_files(build, pattern)) {
        g_autofree char *dump = file_read_text(path);
        read(dump, hot);
    }
}

void gcc_read_remarks(const Build *build, HotRemarks *hot)
{
    g_autofree char *log = build_messages(build);
    read_inlining(log, hot);
    read_vectors(log, hot);
    read_other_passes(log, hot);
    read_dumps(build, "\\.\\d+i\\.cp$", read_clones, hot);
    read_dumps(build, "\\.\\d+r\\.ira$", read_registers, hot);
}
