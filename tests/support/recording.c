#include "tests/support/recording.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "tests/support/shell.h"
#include "tests/support/synthetic.h"

#include <string.h>

static const char *const side_names[] = {"base", "cell", NULL};
static const char *const layout_names[] = {[LAYOUT_NOT_NEEDED] = "not-needed",
                                           [LAYOUT_IMPOSSIBLE] = "impossible",
                                           [LAYOUT_UNCHECKED] = "unchecked",
                                           [LAYOUT_UNDECIDED] = "undecided",
                                           [LAYOUT_SURVIVES] = "survives",
                                           [LAYOUT_EXPLAINS] = "explains",
                                           NULL};

// Only what a diagnosis reads. Commands and folders, which are one machine's, are left out.
static const char *const recorded_columns[TABLE_COUNT] = {
    [TABLE_OUTCOMES] = "status compiler_version trained architecture diagnosis",
    [TABLE_RECIPES] = "flags level_env lto pgo partial bolt",
    [TABLE_PROFILES] = ("samples function file host host_file symbol object in_program inlined "
                        "cold callee callee_object"),
    [TABLE_INSTRUCTIONS] = ("address bytes text samples line callee_samples target line_file "
                            "function file host symbol symbol_start symbol_bytes object"),
    [TABLE_COUNTED] =
        ("address bytes text samples executed taken missed line callee_samples target "
         "line_file function file host symbol symbol_start symbol_bytes object"),
    [TABLE_REMARKS] = "text topic function file",
};

static const Field *field_named(TableId table, const char *name)
{
    for (const Field *field = tables[table].fields; field->name; field++)
        if (strcmp(field->name, name) == 0)
            return field;
    g_error("the table %s has no column %s", tables[table].name, name);
}

// An empty text must differ from an empty value.
static char *escape(const char *text)
{
    if (!text)
        return g_strdup("-");
    return *text ? g_strescape(text, "\"") : g_strdup("\\0");
}

static char *write_value(const Field *field, const void *record)
{
    const void *value = (const char *)record + field->offset;
    switch (field->type) {
    case FIELD_INT:
        return g_strdup_printf("%d", *(const int *)value);
    case FIELD_INT64:
        return g_strdup_printf("%" G_GINT64_FORMAT, *(const gint64 *)value);
    case FIELD_NAMED:
        return g_strdup(field->names[*(const int *)value]);
    case FIELD_TEXT:
        return escape(*(const char *const *)value);
    case FIELD_WORDS: {
        char **words = *(char **const *)value;
        g_autofree char *joined = words ? g_strjoinv("\n", words) : NULL;
        return escape(joined);
    }
    default:
        g_error("a column such as %s cannot be recorded", field->name);
    }
}

static void write_table(GString *out, guint side, TableId table, const void *records, guint count)
{
    g_auto(GStrv) columns = g_strsplit(recorded_columns[table], " ", -1);
    g_string_append_printf(out, "[%s %s]\n%s\n", side_names[side], tables[table].name,
                           recorded_columns[table]);
    g_auto(GStrv) above = g_new0(char *, g_strv_length(columns) + 1);
    for (guint row = 0; row < count; row++) {
        const char *record = (const char *)records + row * tables[table].record_size;
        gsize end = out->len;
        for (guint i = 0; columns[i]; i++) {
            char *value = write_value(field_named(table, columns[i]), record);
            if (i == 0 || g_strcmp0(value, above[i]) != 0)
                end = g_string_append(out, value)->len;
            g_string_append_c(out, '\t');
            g_free(above[i]);
            above[i] = value;
        }
        g_string_append_c(g_string_truncate(out, end), '\n');
    }
}

char *recording_text(const Assessment *assessment, const Comparison *loss)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "ratio %.4f error %.4f layout %s training %s\n", loss->judgement.ratio,
                    loss->judgement.estimate.error, layout_names[loss->layout.state],
                    assessment->workload->record.train ? "other" : "same");
    const guint cells[] = {loss->pair.base, loss->pair.cell};
    for (guint side = 0; side < G_N_ELEMENTS(cells); side++) {
        const CellResults *cell = assessment_readings(assessment, cells[side]);
        write_table(out, side, TABLE_OUTCOMES, &cell->outcome, 1);
        write_table(out, side, TABLE_RECIPES, &assessment->workload->cells[cells[side]].recipe, 1);
        write_table(out, side, TABLE_PROFILES, cell->profile->data, cell->profile->len);
        write_table(out, side, TABLE_INSTRUCTIONS, cell->instructions->data,
                    cell->instructions->len);
        if (cell->counted->len)
            write_table(out, side, TABLE_COUNTED, cell->counted->data, cell->counted->len);
        write_table(out, side, TABLE_REMARKS, cell->remarks->data, cell->remarks->len);
    }
    return g_string_free(out, FALSE);
}

// `names` ends with NULL.
static int index_of(const char *const *names, const char *name)
{
    for (int index = 0; names[index]; index++)
        if (strcmp(names[index], name) == 0)
            return index;
    g_error("a recording has the unknown name %s", name);
}

// `lists` owns the lists of words that the record is given.
static void read_value(const Field *field, const char *written, void *record, GPtrArray *lists)
{
    void *value = (char *)record + field->offset;
    g_autofree char *text = strcmp(written, "-") == 0 ? NULL : g_strcompress(written);
    if (field->type == FIELD_INT)
        *(int *)value = (int)g_ascii_strtoll(written, NULL, 10);
    else if (field->type == FIELD_INT64)
        *(gint64 *)value = g_ascii_strtoll(written, NULL, 10);
    else if (field->type == FIELD_NAMED)
        *(int *)value = index_of(field->names, written);
    else if (field->type == FIELD_TEXT)
        *(const char **)value = g_intern_string(text);
    else if (text)
        g_ptr_array_add(lists, *(char ***)value = g_strsplit(text, "\n", -1));
}

// `section` has the groups side, table, columns and rows.
static void read_table(Results *results, char *const *section)
{
    TableId table = 0;
    while (strcmp(tables[table].name, section[2]) != 0)
        table++;
    g_auto(GStrv) columns = g_strsplit(section[3], " ", -1);
    g_auto(GStrv) rows = g_strsplit(section[4], "\n", -1);
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autofree void *record = g_malloc0(tables[table].record_size);
    for (char **row = rows; *row && **row; row++) {
        g_auto(GStrv) values = g_strsplit(*row, "\t", -1);
        for (guint i = 0; values[i]; i++)
            if (*values[i])
                read_value(field_named(table, columns[i]), values[i], record, lists);
        results_add(results, table, (Place){0, (guint)index_of(side_names, section[1])}, record);
    }
}

MadePair recording_replay(const char *text)
{
    g_auto(GStrv) head =
        pattern_first("^ratio (\\S+) error (\\S+) layout (\\S+) training (\\S+)$", text);
    g_autoptr(GPtrArray) sections = pattern_all(
        "^\\[(base|cell) (\\w+)\\]\\n(.*)\\n([\\s\\S]*?)(?=^\\[(?:base|cell) |\\z)", text);
    if (!head || sections->len == 0)
        g_error("this is no recording: %.80s", text);
    Results *results = synthetic_results("build=fast,slow", METHOD_SOLO);
    pointers_for_each (char *, section, sections)
        read_table(results, section);
    if (strcmp(head[4], "other") == 0)
        ((WorkloadResults *)results->workloads->pdata[0])->record.train = "{exe} other";
    const double ratio = g_ascii_strtod(head[1], NULL);
    MadePair pair = made_pair_timed(results, 1, ratio);
    Comparison *loss = assessment_comparison(pair.assessment, 0);
    loss->judgement.verdict = VERDICT_SLOWER;
    loss->judgement.ratio = ratio;
    loss->judgement.estimate.error = g_ascii_strtod(head[2], NULL);
    loss->layout.state = index_of(layout_names, head[3]);
    made_pair_diagnose(&pair);
    return pair;
}

// A C++ function is answered without its parameters.
static gboolean is_function(const char *found, const char *wanted)
{
    return g_str_has_prefix(found, wanted) && strchr("(<", found[strlen(wanted)]);
}

AnswerScore answer_score(const json_t *answer, const char *kind, const char *function)
{
    // Only a search can show `other`; until then the function alone is the right answer.
    if (!*kind && strcmp(text_at(answer, "kinds.0"), "other") == 0)
        kind = "other";
    if (!*kind)
        return ANSWER_MISSING;
    for (size_t i = 0; i < json_array_size(at(answer, "kinds")); i++)
        if (strcmp(kind, text_at(answer, text_of("kinds.%zu", i))) == 0 &&
            is_function(function, text_at(answer, "function")))
            return ANSWER_RIGHT;
    return ANSWER_WRONG;
}
