#include "matrix/diagnosis/wording.h"

#include "matrix/diagnosis/counts.h"
#include "matrix/diagnosis/rules/rule.h"

#include <math.h>
#include <string.h>

static void put_quoted(GString *out, const Quoting *quoting, const char *text)
{
    g_string_append(out, quoting ? quoting->quote(quoting->data, text) : text);
}

// "rep stos", "bsr" or "call strlen": operands say little without the listing around them.
static char *name_instruction(const Instruction *row)
{
    const char *text = row->text;
    gsize length = strcspn(text, " ");
    if (g_str_has_prefix(text, "rep") && text[length])
        length += 1 + strcspn(text + length + 1, " ");
    if (row->target)
        return g_strdup_printf("%.*s %s", (int)length, text, row->target);
    return g_strndup(text, length);
}

static void put_place(GString *out, const char *path, int line)
{
    g_autofree char *file = g_path_get_basename(path);
    g_string_append_printf(out, "%s:%d", file, line);
}

static void put_field(GString *out, const Quoting *quoting, const Cause *cause, const char *field)
{
    const Evidence *evidence = &cause->evidence;
    if (g_str_has_prefix(field, "{function}")) {
        put_quoted(out, quoting, cause->function);
    } else if (g_str_has_prefix(field, "{other}")) {
        put_quoted(out, quoting, evidence->other);
    } else if (g_str_has_prefix(field, "{word}")) {
        g_string_append(out, evidence->word);
    } else if (g_str_has_prefix(field, "{replaced}")) {
        put_quoted(out, quoting, evidence->word);
    } else if (g_str_has_prefix(field, "{has}")) {
        g_assert(cause->site);
        g_string_append(out, cause->site->contrast->is_counted ? "executes" : "has");
    } else if (g_str_has_prefix(field, "{unit}")) {
        g_string_append(out, evidence->iterations ? " an iteration" : "");
    } else if (g_str_has_prefix(field, "{instruction}") || g_str_has_prefix(field, "{partner}")) {
        const Operation *operation = field[1] == 'i' ? evidence->at : evidence->partner;
        g_assert(operation);
        g_autofree char *name = name_instruction(operation->row);
        put_quoted(out, quoting, name);
    } else if (!g_str_has_prefix(field, "{at}")) {
        const gint64 count =
            g_str_has_prefix(field, "{before}") ? evidence->before : evidence->after;
        g_autofree char *words = count_in_words((double)count / MAX(evidence->iterations, 1));
        g_string_append(out, words);
    } else if (cause->line_file) {
        put_place(g_string_append(out, " at "), cause->line_file, cause->line);
    }
}

static void put_template(GString *out, const Quoting *quoting, const Cause *cause,
                         const char *template)
{
    for (const char *c = template; *c; c++) {
        if (*c != '{') {
            g_string_append_c(out, *c);
            continue;
        }
        put_field(out, quoting, cause, c);
        c = strchr(c, '}');
    }
}

static char *fill_template(const Quoting *quoting, const Cause *cause, const char *template)
{
    GString *out = g_string_new(NULL);
    put_template(out, quoting, cause, template);
    return g_string_free(out, FALSE);
}

static void put_sentence(GString *out, const Quoting *quoting, const Cause *cause)
{
    const char *sentence = cause->rule->sentence;
    if (cause->site->contrast->is_trained_on_run &&
        cause_types[cause->kind]->difference == DIFFERS_IN_TRAINING)
        sentence = "PGO treated hot code of {function} as cold, although it was trained on this "
                   "very run";
    if (!strstr(sentence, "{function}") && !g_str_has_prefix(sentence, "{other}"))
        put_template(out, quoting, cause, "in {function}, ");
    put_template(out, quoting, cause, sentence);
}

// Where a cause is a few instructions, the lines of the others; and the symbol that has them.
static void put_other_lines(GString *out, const Quoting *quoting, const Cause *cause)
{
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    const Evidence *evidence = &cause->evidence;
    for (guint i = 0; cause->rule->edit && i < MOST_BLAMED && evidence->named[i]; i++) {
        const Instruction *row = evidence->named[i]->row;
        if (row->line <= 0 || evidence->named[i]->source_line == evidence->at->source_line ||
            !g_hash_table_add(told, GUINT_TO_POINTER(evidence->named[i]->source_line)))
            continue;
        g_string_append(out, g_hash_table_size(told) == 1 ? " Likewise at " : ", ");
        put_place(out, row->line_file, row->line);
        if (row->function != evidence->at->row->function)
            put_quoted(g_string_append(out, " in "), quoting, row->function);
    }
    g_string_append(out, g_hash_table_size(told) ? "." : "");
    const Instruction *at = evidence->at ? evidence->at->row : NULL;
    if (at && at->function == cause->function && at->host != at->function) {
        put_quoted(g_string_append(out, " That code is inlined into "), quoting, at->host);
        g_string_append_c(out, '.');
    }
}

// Returns the index of the next root.
static guint put_story(GString *out, const Quoting *quoting, const GArray *causes, guint first)
{
    const Cause *root = &g_array_index(causes, Cause, first);
    const gsize start = out->len;
    put_sentence(out, quoting, root);
    const char *so = strstr(out->str + start, ", so ") ? ": " : ", so ";
    guint next = first + 1;
    for (; next < causes->len && !g_array_index(causes, Cause, next).is_root; next++) {
        const Cause *cause = &g_array_index(causes, Cause, next);
        g_string_append(out, next == first + 1 && cause->follows ? so : ", and ");
        put_template(out, quoting, cause,
                     cause->rule->as_effect ? cause->rule->as_effect : cause->rule->sentence);
    }
    g_string_append_c(out, '.');
    put_other_lines(out, quoting, root);
    if (root->functions > 1)
        g_string_append_printf(out, " The same kind of change is in %u more %s.",
                               root->functions - 1, root->functions > 2 ? "functions" : "function");
    return next;
}

static void put_unexplained(GString *out, const Quoting *quoting, const Diagnosis *diagnosis)
{
#define GOES_TO ". The time goes to {function}, "
    static const char *const texts[] = {
        [UNEXPLAINED_NOT_SOUGHT] = ": there are no profiles to look in.",
        [UNEXPLAINED_WAITING] = " in the code: most of the extra time is spent asleep or waiting.",
        [UNEXPLAINED_MIXED] = ": the profile does not show which functions this metric times. Name "
                              "them in the metric's key {other}.",
        [UNEXPLAINED_SPREAD] =
            ": no one function, and no one kind of change, is shown to hold a quarter of the loss.",
        [UNEXPLAINED_NO_LISTING] =
            GOES_TO "for which there are no listings of both sides to compare.",
        [UNEXPLAINED_ARCHITECTURE] =
            GOES_TO "whose instructions are listed but not analysed on this architecture.",
        [UNEXPLAINED_SAME_CODE] = GOES_TO "whose hottest code has the same instructions on both "
                                          "sides, so it may run more often or on other data.",
        [UNEXPLAINED_NO_RULE] =
            GOES_TO "whose hot code differs, but in no known way that accounts for the loss."};
    put_template(g_string_append(out, "No cause was found"), quoting,
                 &(Cause){.function = diagnosis->function, .evidence.other = "function"},
                 texts[diagnosis->unexplained]);
}

static void put_other(GString *out, const Quoting *quoting, const Diagnosis *diagnosis)
{
    const Cause fields = {.function = diagnosis->function,
                          .evidence.other = diagnosis->pass ? diagnosis->pass : diagnosis->cure};
    put_template(out, quoting, &fields,
                 diagnosis->pass ? "the loss depends on the pass {other}"
                                 : "the loss goes away with {other}");
    if (diagnosis->function)
        put_template(out, quoting, &fields, ", which changes the code of {function}");
    g_string_append(out, ". Which instructions cost the time was not found.");
}

char *diagnosis_word(const Diagnosis *diagnosis, const Quoting *quoting)
{
    // Less than this, and a reader would take a part for the whole.
    const double most_of_it = 0.7;
    GString *out = g_string_new(NULL);
    const GArray *causes = diagnosis->causes;
    if (causes->len == 0)
        put_unexplained(out, quoting, diagnosis);
    else if (diagnosis_has(diagnosis, CAUSE_OTHER))
        put_other(out, quoting, diagnosis);
    for (guint i = 0; i < causes->len && g_array_index(causes, Cause, i).rule;) {
        const double share = g_array_index(causes, Cause, i).share;
        g_string_append(out, i ? " Also, " : "");
        i = put_story(out, quoting, causes, i);
        if (share < most_of_it)
            g_string_append_printf(out, " That holds about %.0f%% of the loss.",
                                   10 * round(10 * share));
    }
    return g_string_free(out, FALSE);
}

char *diagnosis_word_briefly(const Diagnosis *diagnosis, const Quoting *quoting)
{
    const Cause *root = diagnosis_root(diagnosis);
    if (root && root->rule) {
        g_autofree char *title = cause_word_briefly(root, quoting);
        return diagnosis->function
                   ? g_steal_pointer(&title)
                   : g_strdup_printf("%s, and %u more functions", title, root->functions - 1);
    }
    if (!diagnosis->function)
        return NULL;
    return fill_template(quoting, &(Cause){.function = diagnosis->function}, "in {function}");
}

char *cause_word_briefly(const Cause *cause, const Quoting *quoting)
{
    return fill_template(quoting, cause, cause->rule->title);
}

#define NO_BUG "Probably no compiler bug:"

// {other} is its flag or, where it has none, the row's remedy.
static const struct {
    const char *label, *text, *remedy;
} attribution_words[] = {
    [DUE_TO_OTHER_SOURCE] = {.label = "Perhaps no compiler bug:",
                             "{other} may give the two builds different source. Give both the same "
                             "definitions before blaming the compiler."},
    [DUE_TO_OTHER_REVISION] = {.label = "The source differs:",
                               "the two are built from different revisions of the program."},
    [DUE_TO_OTHER_ENV] = {.label = "The environment differs:",
                          "only one of the two runs with {other}."},
    [DUE_TO_OTHER_OPTIONS] =
        {.label = "The project's build differs:",
         "only one of the two is built with {other}, which may change its sources, "
         "flags and links. Before blaming the compiler, get the same loss with a level of flags."},
    [DUE_TO_BOLT] = {.label = NO_BUG,
                     "the compiler and its flags are the same, and BOLT rewrote one of the two."},
    [DUE_TO_UNTRAINED] = {.label = NO_BUG,
                          "PGO optimises for size what training never reaches. Train on input that "
                          "reaches {function}."},
    [DUE_TO_SELDOM_TRAINED] = {.label = NO_BUG,
                               "PGO optimises for size what training seldom reaches. Train on "
                               "input that uses {function} as much as the measured run does."},
    [DUE_TO_LOWER_LEVEL] = {.label = NO_BUG,
                            "{other} does not ask for the fastest code. Where speed matters, build "
                            "with a level that does."},
    [DUE_TO_FLAG_ASKS] = {.label = NO_BUG,
                          "{other} asks for this. Leave it out where speed matters more."},
    [DUE_TO_FLAG_ALLOWS] = {.label = NO_BUG,
                            "the faster code needs {other}, which the slow build lacks. Add it "
                            "where the program allows."},
    [DUE_TO_INTERPOSITION] = {.label = NO_BUG,
                              "ELF lets another object replace a library's exported functions, and "
                              "the compiler allows for that. If none will, build the library with "
                              "{other}, or give its functions hidden visibility.",
                              "-fno-semantic-interposition"},
};

const char *diagnosis_attribution_label(const Diagnosis *diagnosis)
{
    return attribution_words[diagnosis->attribution.kind].label;
}

char *diagnosis_word_attribution(const Diagnosis *diagnosis, const Quoting *quoting)
{
    const Attribution *attribution = &diagnosis->attribution;
    if (attribution->kind == DUE_TO_COMPILER)
        return NULL;
    const Cause fields = {.function = diagnosis_function_to_show(diagnosis),
                          .evidence.other = attribution->flag
                                                ? attribution->flag
                                                : attribution_words[attribution->kind].remedy};
    return fill_template(quoting, &fields, attribution_words[attribution->kind].text);
}
