#include "reports/export/diagnosis.h"

#include "matrix/diagnosis/wording.h"
#include "matrix/each.h"
#include "reports/export/searches.h"
#include "reports/export/values.h"

static json_t *export_causes(const Diagnosis *diagnosis, json_t *kinds)
{
    json_t *causes = json_array();
    guint told = 0;
    array_for_each (const Cause, cause, diagnosis->causes) {
        if (!(told >> cause->kind & 1))
            json_array_append_new(kinds, json_string(cause_types[cause->kind]->name));
        told |= 1U << cause->kind;
        json_array_append_new(causes,
                              OBJECT("kind", cause_types[cause->kind]->name, "root",
                                     json_boolean(cause->is_root), "function", cause->function,
                                     "line_file", cause->line_file, "line",
                                     cause->line_file ? json_integer(cause->line) : json_null(),
                                     "share", cause->share, "remark", cause->remark));
    }
    return causes;
}

json_t *export_diagnosis(const Analysis *analysis, const Diagnosis *diagnosis)
{
    if (!diagnosis_is_of_loss(diagnosis))
        return json_null();
    g_autofree char *text = diagnosis_word(diagnosis, NULL);
    g_autofree char *not_a_bug = diagnosis_word_attribution(diagnosis, NULL);
    json_t *kinds = json_array(), *causes = export_causes(diagnosis, kinds);
    return OBJECT("function", diagnosis->function, "file",
                  diagnosis->file && *diagnosis->file ? diagnosis->file : NULL, "kinds", kinds,
                  "text", text, "proof", proof_level_names[diagnosis->proof], "pass",
                  diagnosis->pass, "cure", diagnosis->cure, "riskier",
                  export_riskier(analysis->workload, diagnosis->found_riskier), "causes", causes,
                  "not_a_bug", not_a_bug);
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
