#include "reports/export/diagnosis.h"

#include "matrix/diagnosis/wording.h"
#include "reports/export/number.h"
#include "reports/export/searches.h"

static json_t *export_causes(const Diagnosis *diagnosis, json_t *kinds)
{
    json_t *causes = json_array();
    guint told = 0;
    for (guint i = 0; i < diagnosis->causes->len; i++) {
        const Cause *cause = &g_array_index(diagnosis->causes, Cause, i);
        if (!(told >> cause->kind & 1))
            json_array_append_new(kinds, json_string(cause_kind_name(cause->kind)));
        told |= 1U << cause->kind;
        json_array_append_new(
            causes, json_pack("{s:s, s:b, s:s?, s:s?, s:o, s:o, s:s?}", "kind",
                              cause_kind_name(cause->kind), "root", cause->is_root, "function",
                              cause->function, "line_file", cause->line_file, "line",
                              cause->line_file ? json_integer(cause->line) : json_null(), "share",
                              number(cause->share), "remark", cause->remark));
    }
    return causes;
}

json_t *export_diagnosis(const Analysis *analysis, const Comparison *comparison)
{
    g_autoptr(Diagnosis) diagnosis = diagnosis_new(analysis->assessment, comparison);
    if (!diagnosis)
        return json_null();
    g_autofree char *excuse = diagnosis_word_excuse(diagnosis, NULL);
    json_t *kinds = json_array(), *causes = export_causes(diagnosis, kinds);
    return json_pack("{s:s?, s:s?, s:o, s:s, s:s, s:s?, s:s?, s:o, s:o, s:s?}", "function",
                     diagnosis->function, "file",
                     diagnosis->file && *diagnosis->file ? diagnosis->file : NULL, "kinds", kinds,
                     "text", diagnosis->text, "proof", proof_level_names[diagnosis->proof], "pass",
                     diagnosis->pass, "cure", diagnosis->cure, "riskier",
                     export_riskier(analysis->workload, diagnosis->found_riskier), "causes", causes,
                     "not_a_bug", excuse);
}

// These names are older than those of the kinds, and scripts rely on them.
json_t *export_changes(const FunctionChange *function)
{
    const struct {
        const char *name;
        guint holds;
    } changes[] = {
        {"inlined", function->undone & CAUSES(LOST_INLINING)},
        {"outlined", function->kinds & CAUSES(LOST_INLINING)},
        {"clones", (function->kinds | function->undone) & CAUSES(LOST_CLONE)},
        {"cold", function->kinds & CAUSES(COLD)},
        {"new", (guint)function->is_new},
        {"gone", (guint)function->is_gone},
        {"vectorized", function->kinds & CAUSES(NEW_VECTORS)},
        {"unvectorized", function->kinds & CAUSES(LOST_VECTORS)},
        {"spills", function->kinds & CAUSES(SPILLS)},
    };
    json_t *names = json_array();
    for (gsize i = 0; i < G_N_ELEMENTS(changes); i++)
        if (changes[i].holds)
            json_array_append_new(names, json_string(changes[i].name));
    return names;
}
