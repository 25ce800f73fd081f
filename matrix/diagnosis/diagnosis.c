#include "matrix/diagnosis/diagnosis.h"

#include "matrix/search/found.h"

#include <math.h>

const char *const proof_level_names[] = {"none", "likely", "proven"};

static gboolean is_mostly_waiting(const Assessment *assessment, const Comparison *comparison)
{
    const CellResults *base = assessment_readings(assessment, comparison->pair.base),
                      *cell = assessment_readings(assessment, comparison->pair.cell);
    const double ratio = comparison->judgement.ratio;
    // Lockstep is blind to waiting, so none of a loss that it measured can be that.
    if (!assessment->metric.includes_waiting || comparison->method == METHOD_LOCKSTEP)
        return FALSE;
    // A server's waits hold its client's time, and whatever delayed either.
    if (assessment->workload->definition.serve)
        return series_typical(cell, QUANTITY_CPU) / series_typical(base, QUANTITY_CPU) - 1 <
               (ratio - 1) / 4;
    const double more_waiting = ratio * series_typical(cell, QUANTITY_WAITING_SHARE) -
                                series_typical(base, QUANTITY_WAITING_SHARE);
    return !(series_typical(cell, QUANTITY_CROWDED) > 0) && more_waiting > (ratio - 1) / 2;
}

// Adds the other symbols in which the named function has samples, and the files to compile.
static void complete_location(Diagnosis *diagnosis)
{
    g_autoptr(GPtrArray) base_rows = profile_hottest_first(diagnosis->contrast->base->profile);
    g_autoptr(GPtrArray) rows = profile_hottest_first(diagnosis->contrast->cell->profile);
    pointers_for_each (const ProfileRow, row, base_rows)
        if (row->function == diagnosis->function && row->samples)
            pointers_add_once(diagnosis->base_symbols, row->symbol);
    pointers_for_each (const ProfileRow, row, rows)
        if (row->function == diagnosis->function && row->samples)
            pointers_add_once(diagnosis->symbols, row->symbol);
    pointers_for_each (const ProfileRow, row, rows) {
        if (diagnosis->symbols->len && row->symbol == diagnosis->symbols->pdata[0])
            diagnosis->host_file = row->host_file;
        if (!diagnosis->file && row->host == diagnosis->function)
            diagnosis->file = row->host_file;
    }
}

static gboolean is_proven(const Culprit *culprit)
{
    return culprit && culprit->ruling == RULING_PROVEN;
}

static void read_searches(Diagnosis *diagnosis, const WorkloadResults *workload, const Pair *pair)
{
    const Culprit *cure = diagnosis->found_cure = searches_answer(workload, pair, SEARCH_CURE);
    const Culprit *pass = diagnosis->found_pass = searches_answer(workload, pair, SEARCH_PASS);
    diagnosis->found_riskier = searches_riskier(workload, pair);
    diagnosis->cure = cure ? cure->name : NULL;
    diagnosis->pass = pass ? pass->name : NULL;
    if (cure)
        diagnosis->cure_proof = is_proven(cure) ? PROOF_PROVEN : PROOF_LIKELY;
    const Cause other = {.kind = CAUSE_OTHER,
                         .is_root = TRUE,
                         .function = diagnosis->function,
                         .file = diagnosis->file,
                         .share = 1};
    if (diagnosis->causes->len == 0 && (is_proven(cure) || is_proven(pass)))
        g_array_append_val(diagnosis->causes, other);
    if (diagnosis->causes->len)
        diagnosis->proof = diagnosis->proven ? PROOF_PROVEN : PROOF_LIKELY;
}

static void diagnose_loss(Diagnosis *diagnosis, const Assessment *assessment,
                          const Comparison *comparison)
{
    const WorkloadResults *workload = assessment->workload;
    const Pair *pair = &comparison->pair;
    diagnosis->contrast->is_trained_on_run = cell_is_trained_on_run(workload, pair->cell);
    contrast_pair_sites(diagnosis->contrast);
    diagnosis->unexplained = is_mostly_waiting(assessment, comparison)
                                 ? UNEXPLAINED_WAITING
                                 : diagnosis_explain(diagnosis, workload->observations,
                                                     searches_find(workload, pair, SEARCH_CAUSE));
    complete_location(diagnosis);
    read_searches(diagnosis, workload, pair);
    diagnosis->attribution = builds_find_attribution(workload, pair, diagnosis_root(diagnosis));
}

DEFINE_CLEAR(LossPlace, place_clear, found, causes)

// Takes `contrast`.
static Diagnosis *diagnosis_of(Contrast *contrast, WorkScale scale)
{
    Diagnosis *diagnosis = NEW(Diagnosis, .scale = scale, .contrast = contrast,
                               .places = g_array_new(FALSE, FALSE, sizeof(LossPlace)),
                               .causes = g_array_new(FALSE, FALSE, sizeof(Cause)),
                               .hypotheses = g_array_new(FALSE, FALSE, sizeof(Hypothesis)),
                               .unexplained = UNEXPLAINED_NOT_SOUGHT, .symbols = g_ptr_array_new(),
                               .base_symbols = g_ptr_array_new());
    g_array_set_clear_func(diagnosis->places, (GDestroyNotify)place_clear);
    return diagnosis;
}

Diagnosis *diagnosis_new(const Assessment *assessment, const Comparison *comparison)
{
    const CellResults *base = assessment_readings(assessment, comparison->pair.base),
                      *cell = assessment_readings(assessment, comparison->pair.cell);
    const WorkScale scale = work_scale(assessment, comparison);
    const double ratio = isnan(scale.ratio) ? comparison->judgement.ratio : scale.ratio;
    const LayoutState layout =
        comparison_is_mostly_layout(comparison) ? LAYOUT_EXPLAINS : comparison->layout.state;
    Diagnosis *diagnosis = diagnosis_of(contrast_new(base, cell, ratio, layout), scale);
    diagnosis->pair = comparison->pair;
    diagnosis->functions =
        base != cell && work_scale_gives_times(scale)
            ? functions_compare(diagnosis->contrast, comparison->judgement.estimate.error)
            : g_ptr_array_new();
    if (comparison->judgement.verdict == VERDICT_SLOWER && assessment->metric.profiles_program &&
        base->profile->len && cell->profile->len)
        diagnose_loss(diagnosis, assessment, comparison);
    return diagnosis;
}

Diagnosis *diagnosis_between(const CellResults *base, const CellResults *cell, double ratio)
{
    Diagnosis *diagnosis =
        diagnosis_of(contrast_new(base, cell, ratio, LAYOUT_SURVIVES), (WorkScale){.ratio = ratio});
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(Observation));
    diagnosis->functions = g_ptr_array_new();
    contrast_pair_sites(diagnosis->contrast);
    diagnosis->unexplained = diagnosis_explain(diagnosis, none, NULL);
    return diagnosis;
}

const Diagnosis *diagnosis_once(GPtrArray *made, const Assessment *assessment,
                                const Comparison *comparison)
{
    pointers_for_each (const Diagnosis, known, made)
        if (known->pair.base == comparison->pair.base && known->pair.cell == comparison->pair.cell)
            return known;
    g_ptr_array_add(made, diagnosis_new(assessment, comparison));
    return made->pdata[made->len - 1];
}

const Cause *diagnosis_root(const Diagnosis *diagnosis)
{
    return diagnosis->causes->len ? &g_array_index(diagnosis->causes, Cause, 0) : NULL;
}

guint diagnosis_kinds(const Diagnosis *diagnosis)
{
    guint kinds = 0;
    array_for_each (const Cause, cause, diagnosis->causes)
        kinds |= 1U << cause->kind;
    return kinds;
}

guint diagnosis_suspected_kinds(const Diagnosis *diagnosis)
{
    guint kinds = diagnosis_kinds(diagnosis);
    array_for_each (const Hypothesis, hypothesis, diagnosis->hypotheses)
        if (hypothesis->standing != STANDING_REFUTED &&
            hypothesis_most_share(hypothesis) >= LEAST_TO_NAME)
            kinds |= 1U << hypothesis->cause.kind;
    return kinds;
}

gboolean diagnosis_differs_in(const Diagnosis *diagnosis, Difference difference)
{
    array_for_each (const Cause, cause, diagnosis->causes)
        if (cause_types[cause->kind]->difference == difference)
            return TRUE;
    return FALSE;
}

const Site *diagnosis_site_to_show(const Diagnosis *diagnosis)
{
    const GPtrArray *sites = diagnosis->contrast->sites;
    if (diagnosis->site || sites->len == 0 || diagnosis->unexplained == UNEXPLAINED_MIXED)
        return diagnosis->site;
    return sites->pdata[0];
}

const char *diagnosis_function_to_show(const Diagnosis *diagnosis)
{
    g_autoptr(GPtrArray) rows = profile_hottest_first(diagnosis->contrast->cell->profile);
    if (diagnosis->function || rows->len == 0)
        return diagnosis->function;
    return ((const ProfileRow *)rows->pdata[0])->function;
}
