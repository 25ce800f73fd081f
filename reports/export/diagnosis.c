#include "reports/export/diagnosis.h"

#include "matrix/diagnosis/counts.h"
#include "matrix/diagnosis/wording.h"
#include "matrix/each.h"
#include "matrix/search/found.h"
#include "reports/export/values.h"

enum { MOST_COUNTS = 20 };

// A culprit has at most one of these.
static const char *detail_of(const Culprit *culprit)
{
    const char *details[] = {culprit->implied_by, culprit->equivalent, culprit->disabled_by,
                             culprit->file, culprit->versions};
    for (gsize i = 0; i < G_N_ELEMENTS(details); i++)
        if (details[i])
            return details[i];
    return culprit->subject;
}

static json_t *export_culprit(const Culprit *culprit)
{
    const gboolean ruled = culprit->ruling != RULING_NONE;
    const Interval gone = ruled ? culprit->gone : NOT_MEASURED;
    return OBJECT("name", culprit->name, "before", culprit->before, "detail", detail_of(culprit),
                  "removed", json_boolean(culprit->removed), "untested", culprit->untested,
                  RATIO(culprit->ratio.value, culprit->ratio), "ruling",
                  ruled ? ruling_names[culprit->ruling] : NULL, "gone", gone.value, "gone_low",
                  gone.low, "gone_high", gone.high);
}

// A flag that removes a loss but gives something up; null for NULL.
static json_t *export_riskier(const WorkloadResults *workload, const Culprit *flag)
{
    return flag ? WITH(export_culprit(flag), "gives_up", culprit_price(workload, flag).sentence)
                : json_null();
}

static json_t *export_reduction(const Reduction *own)
{
    return own ? OBJECT("file", own->file, "language", own->language, "base_command",
                        own->base_command, "cell_command", own->cell_command, "note", own->note,
                        "lines", own->lines, "bytes", own->bytes, "first_lines", own->first_lines,
                        "first_bytes", own->first_bytes)
               : json_null();
}

static json_t *export_search(const Analysis *analysis, const SearchRecord *search)
{
    json_t *names = json_array(), *recoveries = json_array(), *details = json_array();
    owned_for_each (const Culprit, culprit, search_culprits(analysis->workload, search)) {
        json_array_append_new(culprit_is_recovery(search, culprit) ? recoveries : names,
                              json_string(culprit->name));
        json_array_append_new(details, export_culprit(culprit));
    }
    json_t *riskier = json_array();
    owned_for_each (const Culprit, flag, search_riskier(analysis->workload, search))
        json_array_append_new(riskier, export_riskier(analysis->workload, flag));
    return OBJECT(
        "kind", search_kind(search)->name, "base", analysis_cell_id(analysis, (guint)search->base),
        "cell", analysis_cell_id(analysis, (guint)search->cell), "state",
        search_state_names[search->state], "detail", search->detail, "culprits", names,
        "recoveries", recoveries, "details", details, "riskier", riskier,
        RATIO(search->ratio.value, search->ratio), "loss", search->loss.value, "rest",
        search->rest.value, "needed",
        isnan(search->rest.value) ? json_null() : json_boolean(search_culprits_are_needed(search)),
        "candidates", search->candidates, "steps",
        workload_results_count_steps(analysis->workload, search->number), "reduction",
        export_reduction(workload_results_reduction(analysis->workload, search->number)));
}

json_t *export_searches(const Analysis *analysis, const Pair *pair)
{
    json_t *array = json_array();
    owned_for_each (const SearchRecord, search, searches_current(analysis->workload, pair))
        json_array_append_new(array, export_search(analysis, search));
    return array;
}

static json_t *export_cause(const Cause *cause)
{
    return OBJECT("kind", cause_types[cause->kind]->name, "root", json_boolean(cause->is_root),
                  "function", cause->function, "line_file", cause->line_file, "line",
                  cause->line_file ? json_integer(cause->line) : json_null(), "share", cause->share,
                  "remark", cause->remark);
}

// For a loss that is spread out: each place, with its own root if it has one.
static json_t *export_places(const Diagnosis *diagnosis)
{
    json_t *causes = json_array();
    array_for_each (const LossPlace, place, diagnosis->places) {
        const Instruction *start = side_start(&place->site->cell, 0);
        Cause cause = place->causes->len
                          ? g_array_index(place->causes, Cause, 0)
                          : (Cause){CAUSE_OTHER, .function = start->host, .is_root = TRUE};
        cause.share = place->share;
        json_array_append_new(causes, export_cause(&cause));
    }
    return causes;
}

static json_t *export_causes(const Diagnosis *diagnosis)
{
    if (!diagnosis->function)
        return export_places(diagnosis);
    json_t *causes = json_array();
    array_for_each (const Cause, cause, diagnosis->causes)
        json_array_append_new(causes, export_cause(cause));
    return causes;
}

static json_t *export_kinds(const Diagnosis *diagnosis)
{
    json_t *kinds = json_array();
    guint told = 0;
    array_for_each (const Cause, cause, diagnosis->causes) {
        if (!(told >> cause->kind & 1))
            json_array_append_new(kinds, json_string(cause_types[cause->kind]->name));
        told |= 1U << cause->kind;
    }
    return kinds;
}

static json_t *export_refuted(const Diagnosis *diagnosis)
{
    json_t *kinds = json_array();
    const guint refuted = hypotheses_refuted(diagnosis->hypotheses) & ~diagnosis_kinds(diagnosis);
    for (CauseKind kind = 0; kind < CAUSE_KIND_COUNT; kind++)
        if (refuted >> kind & 1)
            json_array_append_new(kinds, json_string(cause_types[kind]->name));
    return kinds;
}

static json_t *export_count(const LineCount *count)
{
    const Instruction *row = count->row;
    return OBJECT("function", row->function, "file", row->line_file, "line",
                  row->line > 0 ? json_integer(row->line) : json_null(), "class",
                  count->class->name, "base", (gint64)count->base, "cell", (gint64)count->cell);
}

static json_t *export_counts(const Contrast *contrast)
{
    if (!contrast->is_counted)
        return json_null();
    json_t *array = json_array();
    g_autoptr(GArray) counts = counts_by_line(contrast, NULL);
    array_for_each (const LineCount, count, counts)
        if (json_array_size(array) < MOST_COUNTS && count->cell > count->base)
            json_array_append_new(array, export_count(count));
    return array;
}

json_t *export_diagnosis(const Analysis *analysis, const Diagnosis *diagnosis)
{
    if (!diagnosis_is_of_loss(diagnosis))
        return json_null();
    g_autofree char *text = diagnosis_word(diagnosis, NULL);
    g_autofree char *not_a_bug = diagnosis_word_attribution(diagnosis, NULL);
    return WITH(OBJECT("function", diagnosis->function, "file",
                       diagnosis->file && *diagnosis->file ? diagnosis->file : NULL, "kinds",
                       export_kinds(diagnosis), "text", text, "proof",
                       proof_level_names[diagnosis->proof], "pass", diagnosis->pass, "cure",
                       diagnosis->cure, "riskier",
                       export_riskier(analysis->workload, diagnosis->found_riskier), "causes",
                       export_causes(diagnosis), "not_a_bug", not_a_bug),
                "cure_proof", proof_level_names[diagnosis->cure_proof], "refuted",
                export_refuted(diagnosis), "counts", export_counts(diagnosis->contrast));
}

static json_t *export_news(guint news)
{
    // In the order of FunctionNews.
    static const char *const names[] = {"inlined", "outlined",   "clones",       "cold",  "new",
                                        "gone",    "vectorized", "unvectorized", "spills"};
    json_t *array = json_array();
    for (guint i = 0; i < G_N_ELEMENTS(names); i++)
        if (news >> i & 1)
            json_array_append_new(array, json_string(names[i]));
    return array;
}

static json_t *export_code(const HotCode *code)
{
    if (!hot_code_has_classes(code))
        return json_null();
    const guint direct_calls = hot_code_count(code, CLASS_CALL, CLASS_INDIRECT).count;
    return OBJECT("instructions", code->instructions, "spills",
                  hot_code_count(code, CLASS_SPILL, 0).count, "reloads",
                  hot_code_count(code, CLASS_RELOAD, 0).count, "calls", direct_calls,
                  "indirect_calls", hot_code_count(code, CLASS_CALL, 0).count - direct_calls,
                  "divisions", hot_code_count(code, CLASS_DIVISION, 0).count, "vector_instructions",
                  hot_code_count(code, CLASS_VECTOR, 0).count, "vector_bits", code->vector_bits,
                  "bytes", code->bytes, "symbol_bytes", code->symbol_bytes, "loop_offset",
                  whole(code->loop_offset < 0 ? NAN : code->loop_offset));
}

static json_t *export_calls(const GArray *shares, double base_seconds)
{
    json_t *array = json_array();
    array_for_each (const CallShare, share, shares)
        json_array_append_new(array, OBJECT("name", share->name, "object", share->object, "samples",
                                            share->samples, "seconds", share->time * base_seconds));
    return array;
}

// Both sides have the same fields, and the base's have a prefix.
static void add_side(json_t *object, const char *prefix, const FunctionSide *side,
                     double base_seconds)
{
    json_t *symbols = json_array();
    pointers_for_each (const char, symbol, side->symbols)
        json_array_append_new(symbols, json_string(symbol));
    json_object_update_new(object,
                           json_pack("{s+:o, s+:o, s+:o, s+:o, s+:o}", prefix, "seconds",
                                     number(side->time * base_seconds), prefix, "symbols", symbols,
                                     prefix, "code", export_code(side->code), prefix, "callees",
                                     export_calls(side->callees, base_seconds), prefix, "callers",
                                     export_calls(side->callers, base_seconds)));
}

json_t *export_functions(const Analysis *analysis, const Diagnosis *diagnosis)
{
    const double base_seconds = analysis_profiled_seconds(analysis, diagnosis->pair.base);
    json_t *array = json_array();
    pointers_for_each (const FunctionChange, function, diagnosis->functions) {
        const HotCode *code = function->cell.code;
        const gboolean is_untrained =
            code && code->host == function->name &&
            function_is_untrained(diagnosis->contrast->cell, function->name, function->file);
        json_t *object =
            OBJECT("name", function->name, "file",
                   function->file && *function->file ? function->file : NULL, "beyond_noise",
                   json_boolean(function->beyond_noise), "changes", export_news(function->news),
                   "untrained", json_boolean(is_untrained));
        add_side(object, "base_", &function->base, base_seconds);
        add_side(object, "", &function->cell, base_seconds);
        json_array_append_new(array, object);
    }
    return array;
}
