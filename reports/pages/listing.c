#include "reports/pages/listing.h"

#include <string.h>

enum { FEWEST_LINES_OF_A_REGION = 8, LONGEST_LINE = 76 };

static void put_line(GString *out, const char *line)
{
    const gboolean fits = g_utf8_strlen(line, -1) <= LONGEST_LINE;
    const char *end = fits ? line + strlen(line) : g_utf8_offset_to_pointer(line, LONGEST_LINE - 2);
    g_string_append(g_string_append_len(out, line, end - line), fits ? "\n" : "..\n");
}

static gboolean starts_line(const HotCode *code, guint index, guint first)
{
    const Instruction *row = hot_code_row(code, index);
    return row->line > 0 && row->line_file &&
           (index == first || row[-1].line != row->line || row[-1].line_file != row->line_file);
}

static void put_rows(GString *out, const HotCode *code, guint first, guint last)
{
    // Scheduling interleaves lines, whose text is needed only once.
    g_autoptr(GHashTable) quoted = g_hash_table_new(NULL, NULL);
    for (guint i = first; i <= last; i++) {
        const Instruction *row = hot_code_row(code, i);
        if (i > first && row[-1].address + row[-1].bytes != row->address)
            g_string_append(out, "        ...\n");
        if (starts_line(code, i, first)) {
            const char *slash = strrchr(row->line_file, '/');
            g_autofree char *line = g_strdup_printf(
                "# %s:%d  %s", slash ? slash + 1 : row->line_file, row->line,
                row->source && g_hash_table_add(quoted, (gpointer)row->source) ? row->source : "");
            put_line(out, g_strchomp(line));
        }
        const gboolean own = row->function == code->name && row->samples > 0;
        g_autofree char *share =
            own ? g_strdup_printf("%5.1f%%", 100.0 * (double)row->samples / (double)code->samples)
                : g_strdup("");
        g_autofree char *line =
            g_strdup_printf("%6s %6" G_GINT64_MODIFIER "x:  %s", share, row->address, row->text);
        put_line(out, line);
    }
}

// The `count` instructions in a row that have most samples.
static guint find_hottest_window(const HotCode *code, Region region, guint count)
{
    guint best = region.first;
    gint64 samples = 0, most = -1;
    for (guint i = region.first; i <= region.last; i++) {
        samples += hot_code_row(code, i)->samples -
                   (i >= region.first + count ? hot_code_row(code, i - count)->samples : 0);
        if (i + 1 >= region.first + count && samples > most) {
            most = samples;
            best = i + 1 - count;
        }
    }
    return best;
}

static void put_regions(GString *out, const HotCode *code, guint most_lines)
{
    guint shown = 0;
    for (; shown < code->regions->len && most_lines >= FEWEST_LINES_OF_A_REGION; shown++) {
        const Region region = g_array_index(code->regions, Region, shown);
        const guint length = region.last - region.first + 1, count = MIN(length, most_lines);
        const guint first = find_hottest_window(code, region, count);
        g_autofree char *title = g_strdup_printf(
            "## %.0f%% of the samples: a %s of %u in %s",
            100.0 * (double)region.samples / (double)code->samples,
            region.is_loop ? "loop" : "block", length, hot_code_row(code, first)->symbol);
        put_line(g_string_append(out, shown ? "\n" : ""), title);
        if (first > region.first)
            g_string_append_printf(out, "        ... %u more\n", first - region.first);
        put_rows(out, code, first, first + count - 1);
        if (first + count <= region.last)
            g_string_append_printf(out, "        ... %u more\n", region.last + 1 - first - count);
        most_lines -= MIN(most_lines, count + 2);
    }
    if (shown < code->regions->len)
        g_string_append_printf(out, "\n## and %u cooler\n", code->regions->len - shown);
}

const char *say_listing(Document *document, const HotCode *code, guint most_lines)
{
    g_autoptr(GString) out = g_string_new(NULL);
    put_regions(out, code, most_lines);
    return say(document, "%s", out->str);
}

const char *say_whole_listing(Document *document, const HotCode *code)
{
    g_autoptr(GString) out = g_string_new(NULL);
    put_regions(out, code, G_MAXINT);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < code->regions->len; i++) {
        guint first = g_array_index(code->regions, Region, i).first, last = first;
        const Instruction *row = hot_code_row(code, first);
        while (first > 0 && hot_code_row(code, first - 1)->symbol_start == row->symbol_start)
            first--;
        while (last + 1 < code->rows->len &&
               hot_code_row(code, last + 1)->symbol_start == row->symbol_start)
            last++;
        if (!g_hash_table_add(listed, GUINT_TO_POINTER(first + 1)))
            continue;
        g_string_append_printf(out, "\n## All of %s\n", row->symbol);
        put_rows(out, code, first, last);
    }
    return say(document, "%s", out->str);
}
