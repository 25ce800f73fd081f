#include "matrix/diagnosis/diagnosis.h"

#include "matrix/diagnosis/profile.h"
#include "matrix/diagnosis/rules/rule.h"
#include "matrix/diagnosis/wording.h"
#include "matrix/search/found.h"
#include "matrix/stats/work.h"

#include <math.h>

// Shares of the loss: for a spot to be looked at, and for a cause or a function to be named.
#define LEAST_FOR_SPOT 0.01
#define LEAST_FOR_SUSPECT 0.1
#define LEAST_FOR_CAUSE 0.3
#define LEAST_FOR_FUNCTION 0.25
enum { MOST_ROOTS = 2 };

const char *const proof_level_names[] = {"none", "likely", "proven"};

// All the spots whose root is of one kind.
typedef struct {
    double time, growth;
    const Spot *chief;
    GArray *causes;   // the chief's
    GPtrArray *spots; // Spot
    GHashTable *functions;
} Tally;

static double typical_or(const CellResults *cell, Quantity quantity, double unknown)
{
    const double value = series_typical(cell, quantity);
    return isfinite(value) ? value : unknown;
}

// The part of a cell's metric that its profile accounts for: not sleep, nor a kernel unsampled.
static double profiled_part(const Assessment *assessment, const CellResults *cell)
{
    const double running =
        assessment->method == METHOD_LOCKSTEP || !assessment->metric.includes_waiting
            ? 1
            : MAX(1, typical_or(cell, QUANTITY_CPU_SHARE, 1)) *
                  (1 - typical_or(cell, QUANTITY_WAITING_SHARE, 0));
    return running *
           (assessment->results->run.samples_kernel ? 1 : typical_or(cell, QUANTITY_USER_SHARE, 1));
}

// The cell's profiled time over the base's.
static double profiled_ratio(const Assessment *assessment, const Comparison *comparison)
{
    const CellResults *base = assessment_readings(assessment, comparison->pair.base),
                      *cell = assessment_readings(assessment, comparison->pair.cell);
    const double whole =
        assessment->metric.source == SOURCE_COUNTER
            ? series_typical(cell, QUANTITY_CPU) / series_typical(base, QUANTITY_CPU)
            : comparison->judgement.ratio;
    const double ratio = whole * profiled_part(assessment, cell) / profiled_part(assessment, base);
    return isfinite(ratio) && ratio > 0 ? ratio : comparison->judgement.ratio;
}

static gboolean is_mostly_waiting(const Assessment *assessment, const Comparison *comparison)
{
    const CellResults *base = assessment_readings(assessment, comparison->pair.base),
                      *cell = assessment_readings(assessment, comparison->pair.cell);
    const double ratio = comparison->judgement.ratio;
    // A server's waits hold its client's time, and whatever delayed either.
    if (assessment->workload->definition.serve)
        return assessment->metric.includes_waiting &&
               series_typical(cell, QUANTITY_CPU) / series_typical(base, QUANTITY_CPU) - 1 <
                   (ratio - 1) / 4;
    return assessment->metric.includes_waiting && !(series_typical(cell, QUANTITY_CROWDED) > 0) &&
           ratio * series_typical(cell, QUANTITY_WAITING_SHARE) -
                   series_typical(base, QUANTITY_WAITING_SHARE) >
               (ratio - 1) / 2;
}

// Where the profiles hold several metrics' work, the loss has a place only if one function alone
// grew. Scaled by one figure all of them grow, so those whose code is the same are dropped.
static gboolean narrow_to_one_function(Contrast *contrast, WorkScale scale)
{
    g_autoptr(GHashTable) suspects = g_hash_table_new(NULL, NULL);
    for (guint i = contrast->spots->len; i-- > 0;) {
        const Spot *spot = contrast->spots->pdata[i];
        if (scale.by_figure && spot_side_find_twin(&spot->base, contrast->cell_code,
                                                   index_at(spot->cell.regions, 0)) != NO_INDEX)
            g_ptr_array_remove_index(contrast->spots, i);
        else if (spot->growth >= LEAST_FOR_SUSPECT * (scale.ratio - 1) &&
                 spot->cell.operations->len)
            g_hash_table_add(
                suspects,
                (gpointer)((const Operation *)spot->cell.operations->pdata[0])->row->function);
    }
    return g_hash_table_size(suspects) == 1;
}

static void add_to_tally(Tally *tallies, const Spot *spot)
{
    g_autoptr(GArray) causes = rules_explain(spot);
    if (causes->len == 0)
        return;
    const Cause *root = &g_array_index(causes, Cause, 0);
    Tally *tally = &tallies[root->kind];
    if (!tally->chief)
        *tally = (Tally){
            0, 0, spot, g_array_ref(causes), g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
    tally->time += root->share;
    tally->growth += spot->growth;
    g_ptr_array_add(tally->spots, (gpointer)spot);
    g_hash_table_add(tally->functions, (gpointer)root->function);
}

static void add_symbols(const SpotSide *side, GPtrArray *symbols)
{
    for (guint i = 0; i < side->regions->len; i++) {
        const char *symbol =
            region_start(side->code, code_region(side->code, index_at(side->regions, i)))->symbol;
        if (!g_ptr_array_find(symbols, symbol, NULL))
            g_ptr_array_add(symbols, (gpointer)symbol);
    }
}

static void add_root(Diagnosis *diagnosis, const Tally *tally, double loss)
{
    for (guint i = 0; i < tally->causes->len; i++) {
        Cause cause = g_array_index(tally->causes, Cause, i);
        cause.share = MIN((cause.is_root ? tally->growth : cause.share) / loss, 1);
        cause.functions = g_hash_table_size(tally->functions);
        g_array_append_val(diagnosis->causes, cause);
    }
    for (guint i = 0; i < tally->spots->len; i++) {
        const Spot *spot = tally->spots->pdata[i];
        add_symbols(&spot->cell, diagnosis->symbols);
        add_symbols(&spot->base, diagnosis->base_symbols);
    }
    diagnosis->spot = diagnosis->spot ? diagnosis->spot : tally->chief;
}

// A kind of change adds up over all the spots that have it.
static void find_causes(Diagnosis *diagnosis, double loss)
{
    const GPtrArray *spots = diagnosis->contrast->spots;
    // Where gains elsewhere hide part of the growth, a share of the net loss would flatter.
    double growth = 0;
    for (guint i = 0; i < spots->len; i++)
        growth += ((const Spot *)spots->pdata[i])->beyond_noise
                      ? ((const Spot *)spots->pdata[i])->growth
                      : 0;
    loss = MAX(loss, growth);
    Tally tallies[CAUSE_KIND_COUNT] = {0};
    for (guint i = 0; growth > 0 && i < spots->len; i++)
        if (((const Spot *)spots->pdata[i])->growth >= LEAST_FOR_SPOT * loss)
            add_to_tally(tallies, spots->pdata[i]);
    for (guint round = 0; round < MOST_ROOTS; round++) {
        Tally *best = tallies;
        for (guint kind = 1; kind < CAUSE_KIND_COUNT; kind++)
            best = tallies[kind].time > best->time ? &tallies[kind] : best;
        if (best->time > 0 && best->time >= LEAST_FOR_CAUSE * loss &&
            (best->chief->beyond_noise || best->spots->len > 2))
            add_root(diagnosis, best, loss);
        best->time = 0;
    }
    for (guint kind = 0; kind < CAUSE_KIND_COUNT; kind++) {
        g_clear_pointer(&tallies[kind].causes, g_array_unref);
        g_clear_pointer(&tallies[kind].spots, g_ptr_array_unref);
        g_clear_pointer(&tallies[kind].functions, g_hash_table_unref);
    }
}

static const Spot *find_spot_of(const Contrast *contrast, const char *function)
{
    for (guint i = 0; i < contrast->spots->len; i++) {
        const Spot *spot = contrast->spots->pdata[i];
        for (guint j = 0; j < spot->cell.operations->len; j++)
            if (((const Operation *)spot->cell.operations->pdata[j])->row->function == function)
                return spot;
    }
    return NULL;
}

static Obstacle find_function(Diagnosis *diagnosis, double loss)
{
    const MachineCode *base = diagnosis->contrast->base_code,
                      *cell = diagnosis->contrast->cell_code;
    double growth = 0;
    const ProfileRow *row = profile_find_growth(base, cell, &growth);
    if (!row || loss <= 0 || growth < LEAST_FOR_FUNCTION * loss)
        return OBSTACLE_SPREAD;
    const gboolean is_users = !file_is_system_header(row->file);
    diagnosis->function = is_users ? row->function : row->host;
    diagnosis->file = is_users ? row->file : row->host_file;
    const Spot *spot = diagnosis->spot = find_spot_of(diagnosis->contrast, row->function);
    if (!spot || spot->base.regions->len == 0)
        return OBSTACLE_NO_LISTING;
    add_symbols(&spot->cell, diagnosis->symbols);
    add_symbols(&spot->base, diagnosis->base_symbols);
    if (spot_side_find_twin(&spot->base, cell, index_at(spot->cell.regions, 0)) != NO_INDEX)
        return OBSTACLE_SAME_CODE;
    return cell->architecture ? OBSTACLE_NO_RULE : OBSTACLE_ARCHITECTURE;
}

static void find_host(Diagnosis *diagnosis)
{
    const GArray *profile = diagnosis->contrast->cell_code->records->profile;
    profile_add_symbols(profile, diagnosis->function, diagnosis->symbols);
    profile_add_symbols(diagnosis->contrast->base_code->records->profile, diagnosis->function,
                        diagnosis->base_symbols);
    for (guint i = 0; i < profile->len; i++) {
        const ProfileRow *row = &g_array_index(profile, ProfileRow, i);
        if (diagnosis->symbols->len && row->symbol == diagnosis->symbols->pdata[0]) {
            diagnosis->host = row->host;
            diagnosis->host_file = row->host_file;
        }
        if (!diagnosis->file && row->host == diagnosis->function)
            diagnosis->file = row->host_file;
    }
}

static void read_searches(Diagnosis *diagnosis, const WorkloadResults *workload, const Pair *pair)
{
    const Culprit *cure = diagnosis->found_cure = searches_answer(workload, pair, SEARCH_CURE);
    const Culprit *pass = diagnosis->found_pass = searches_answer(workload, pair, SEARCH_PASS);
    diagnosis->cure = cure ? cure->name : NULL;
    diagnosis->pass = pass ? pass->name : NULL;
    const Culprit *riskier = diagnosis->found_riskier = searches_riskier(workload, pair);
    gboolean is_proven =
        (cure && cure->ruling == RULING_PROVEN) || (pass && pass->ruling == RULING_PROVEN);
    const Cause other = {.kind = CAUSE_OTHER,
                         .is_root = TRUE,
                         .function = diagnosis->function,
                         .file = diagnosis->file,
                         .share = 1};
    if (is_proven && diagnosis->causes->len == 0)
        g_array_append_val(diagnosis->causes, other);
    // Such a flag can confirm a named change, so long as the program still gave the right answer.
    is_proven |= riskier && riskier->ruling == RULING_PROVEN && diagnosis->causes->len &&
                 output_is_checked(workload);
    diagnosis->proof = is_proven                ? PROOF_PROVEN
                       : diagnosis->causes->len ? PROOF_LIKELY
                                                : PROOF_NONE;
}

Diagnosis *diagnosis_new(const Assessment *assessment, const Comparison *comparison)
{
    const Pair *pair = &comparison->pair;
    const CellResults *base = assessment_readings(assessment, pair->base),
                      *cell = assessment_readings(assessment, pair->cell);
    if (comparison->judgement.verdict != VERDICT_SLOWER || !assessment->metric.profiles_program ||
        !base->profile->len || !cell->profile->len)
        return NULL;
    const WorkScale scale = metric_is_printed(&assessment->metric)
                                ? work_scale(assessment, comparison)
                                : (WorkScale){profiled_ratio(assessment, comparison), FALSE, FALSE};
    const double ratio = isnan(scale.ratio) ? comparison->judgement.ratio : scale.ratio;
    const gboolean is_guess = scale.is_mixed && scale.by_figure; // of which functions grew
    Diagnosis *diagnosis = g_new0(Diagnosis, 1);
    *diagnosis = (Diagnosis){.symbols = g_ptr_array_new(),
                             .base_symbols = g_ptr_array_new(),
                             .causes = g_array_new(FALSE, FALSE, sizeof(Cause)),
                             .contrast = contrast_new(base, cell, comparison->layout.state,
                                                      machine_code_new(base, 1),
                                                      machine_code_new(cell, ratio))};
    if (is_mostly_waiting(assessment, comparison))
        diagnosis->obstacle = OBSTACLE_WAITING;
    else if (isnan(scale.ratio) ||
             (scale.is_mixed && !narrow_to_one_function(diagnosis->contrast, scale)))
        diagnosis->obstacle = OBSTACLE_MIXED;
    else
        find_causes(diagnosis, is_guess ? 0 : ratio - 1);
    const Cause *root = diagnosis->causes->len ? &g_array_index(diagnosis->causes, Cause, 0) : NULL;
    if (root) {
        diagnosis->function = root->function;
        diagnosis->file = root->file;
        diagnosis->line_file = root->line_file;
        diagnosis->line = root->line;
    } else if (diagnosis->obstacle == OBSTACLE_NONE) {
        diagnosis->obstacle = is_guess ? OBSTACLE_MIXED : find_function(diagnosis, ratio - 1);
    }
    if (diagnosis->obstacle == OBSTACLE_MIXED)
        g_ptr_array_set_size(diagnosis->contrast->spots, 0);
    find_host(diagnosis);
    // Twins share their readings, but not their flags.
    diagnosis->excuse = builds_find_excuse(&assessment->workload->cells[pair->base],
                                           &assessment->workload->cells[pair->cell], root);
    read_searches(diagnosis, assessment->workload, pair);
    diagnosis->text = diagnosis_word(diagnosis, NULL);
    return diagnosis;
}

void diagnosis_free(Diagnosis *diagnosis)
{
    contrast_free(diagnosis->contrast);
    g_ptr_array_unref(diagnosis->symbols);
    g_ptr_array_unref(diagnosis->base_symbols);
    g_array_unref(diagnosis->causes);
    g_free(diagnosis->text);
    g_free(diagnosis);
}

gboolean diagnosis_has(const Diagnosis *diagnosis, CauseKind kind)
{
    for (guint i = 0; i < diagnosis->causes->len; i++)
        if (g_array_index(diagnosis->causes, Cause, i).kind == kind)
            return TRUE;
    return FALSE;
}
