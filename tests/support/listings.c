#include "tests/support/listings.h"

#include "matrix/diagnosis/wording.h"
#include "matrix/pattern.h"
#include "tests/support/synthetic.h"

#include <math.h>
#include <string.h>

enum { INSTRUCTION_BYTES = 4, SYMBOL_BYTES = 0x400 };

static gint64 symbol_address(const char *name)
{
    return (gint64)(g_str_hash(name) % 4096 + 1) * 2 * SYMBOL_BYTES;
}

static char *spell_target(const char *text, const Instruction *symbol)
{
    const char *at = strchr(text, '@');
    if (!at)
        return g_strdup(text);
    const gboolean is_local = g_ascii_isdigit(at[1]);
    const gint64 address = is_local
                               ? symbol->symbol_start + INSTRUCTION_BYTES * strtol(at + 1, NULL, 10)
                               : symbol_address(at + 1);
    return g_strdup_printf("%.*s%" G_GINT64_MODIFIER "x <%s%s>", (int)(at - text), text, address,
                           is_local ? symbol->symbol : at + 1, is_local ? "+0x4" : "");
}

// Returns its samples.
static gint64 add_instruction(Results *results, Place place, Instruction row, const char *part,
                              int moved)
{
    g_auto(GStrv) fields =
        pattern_first("^(\\d+)/?(\\w*) (\\d+)\\+?(\\d*)x?(\\d*)/?(\\d*)!?(\\d*) (.+)()$", part);
    g_assert(fields);
    g_autofree char *text = spell_target(fields[8], &row);
    row.line = (int)strtol(fields[1], NULL, 10) + moved;
    row.source = fields[1];
    row.function = *fields[2] ? fields[2] : row.host;
    row.samples = strtol(fields[3], NULL, 10);
    row.callee_samples = strtol(fields[4], NULL, 10);
    row.text = text;
    g_autofree char *target = pattern_capture("^[^#]* <([^+]*)>$", text);
    row.target = target;
    results_add(results, TABLE_INSTRUCTIONS, place, &row);
    if (*fields[5]) {
        row.executed = strtol(fields[5], NULL, 10);
        row.taken = strtol(fields[6], NULL, 10);
        row.missed = strtol(fields[7], NULL, 10);
        results_add(results, TABLE_COUNTED, place, &row);
    }
    results_add(results, TABLE_PROFILES, place,
                &(ProfileRow){.object = "program",
                              .symbol = row.symbol,
                              .host = row.host,
                              .host_file = row.file,
                              .function = row.function,
                              .file = row.file,
                              .in_program = TRUE,
                              .inlined = *fields[2] != '\0',
                              .cold = row.symbol && strstr(row.symbol, ".cold"),
                              .samples = row.samples + row.callee_samples});
    return row.samples + row.callee_samples;
}

static gint64 add_listing(Results *results, Place place, const char *listing, int moved)
{
    g_auto(GStrv) parts = g_strsplit(listing, ";", -1);
    Instruction row = {.file = "a.c",
                       .line_file = "a.c",
                       .bytes = INSTRUCTION_BYTES,
                       .symbol_bytes = SYMBOL_BYTES};
    gint64 samples = 0;
    for (char **part = parts; *part; part++) {
        g_auto(GStrv) symbol = pattern_first("^((\\w+)[.\\w]*)\\+?(\\d*)(:)$", g_strstrip(*part));
        if (symbol) {
            row.symbol = g_intern_string(symbol[1]);
            row.host = g_intern_string(symbol[2]);
            row.address = row.symbol_start =
                symbol_address(row.symbol) + strtol(symbol[3], NULL, 10);
        } else if (**part) {
            samples += add_instruction(results, place, row, *part, moved);
            row.address += INSTRUCTION_BYTES;
        }
    }
    return samples;
}

// Returns its time in seconds.
static double add_cell(Results *results, guint index, const char *format, const MadeCell *made)
{
    const Place place = {0, index};
    const CellResults *cell =
        &((const WorkloadResults *)results->workloads->pdata[0])->cells[index];
    Outcome outcome = cell->outcome;
    outcome.architecture = format;
    outcome.compiler_version = "gcc version 12";
    outcome.trained = made->trained;
    results_add(results, TABLE_OUTCOMES, place, &outcome);
    g_auto(GStrv) flags = g_strsplit(made->flags ? made->flags : "-O2", " ", -1);
    results_add(results, TABLE_RECIPES, place,
                &(Recipe){.flags = flags,
                          .revision = made->moved ? "new" : NULL,
                          .commit = made->moved ? "1" : NULL});
    if (made->remark.text)
        results_add(results, TABLE_REMARKS, place, &made->remark);
    return (double)add_listing(results, place, made->listing, made->moved) / 1000;
}

MadePair made_pair_timed(Results *results, double base_seconds, double seconds)
{
    enum { ROUNDS = 8 };
    for (int round = 1; round <= ROUNDS; round++) {
        const Trial trial = {.kind = TRIAL_SOLO, .shift = AS_BUILT, .round = round, .heat = round};
        synthetic_trial(results, 0, trial, base_seconds);
        synthetic_trial(results, 1, trial, seconds * (1 + 0.001 * (round % 2)));
    }
    return (MadePair){.results = results, .assessment = assessment_new(results, 0)};
}

MadePair made_pair_new(const char *format, MadeCell base, MadeCell cell)
{
    Results *results = synthetic_results("build=fast,slow", METHOD_SOLO);
    const double base_seconds = add_cell(results, 0, format, &base);
    MadePair pair = made_pair_timed(results, base_seconds, add_cell(results, 1, format, &cell));
    made_pair_diagnose(&pair);
    return pair;
}

void made_pair_diagnose(MadePair *pair)
{
    g_clear_pointer(&pair->diagnosis, diagnosis_free);
    pair->diagnosis = diagnosis_new(pair->assessment, assessment_comparison(pair->assessment, 0));
    g_autofree char *text = diagnosis_word(pair->diagnosis, NULL);
    pair->text = g_intern_string(text);
}

Presence made_pair_presence(const MadePair *pair, CauseKind kind, const CellResults *build,
                            double loss_share)
{
    const Diagnosis *diagnosis = pair->diagnosis;
    const Contrast *slow = diagnosis->contrast;
    g_autoptr(Contrast) third =
        contrast_new(slow->base, build, pow(diagnosis->scale.ratio, loss_share), slow->layout);
    third->cell = slow->cell;
    contrast_pair_sites(third);
    const Observation seen = {.is_aimed = TRUE, .loss_share = {loss_share, loss_share, loss_share}};
    array_for_each (const Hypothesis, hypothesis, diagnosis->hypotheses)
        if (hypothesis->cause.kind == kind)
            return hypothesis_find_presence(diagnosis->hypotheses, hypothesis, third, &seen);
    g_error("%s is no hypothesis: %s", cause_types[kind]->name, pair->text);
}

void made_pair_clear(MadePair *pair)
{
    g_clear_pointer(&pair->diagnosis, diagnosis_free);
    assessment_free(pair->assessment);
    results_free(pair->results);
}
