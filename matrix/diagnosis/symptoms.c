#include "matrix/diagnosis/symptoms.h"

#include "matrix/diagnosis/rules/rule.h"
#include "matrix/pattern.h"

// The part of "a::b<int>(char)" or "b.part.0" that its mangled name has too.
static char *identifier_of(const char *function)
{
    return function ? pattern_capture("(\\w+)(?:<.*>)?(?:[(.@]|$)", function) : NULL;
}

// NULL for an instruction that tells nothing of the cause.
static char *spell(const Architecture *architecture, const Operation *operation, const Cause *cause)
{
    const Spelling *spelling = architecture->spellings;
    while (spelling->classes & ~operation->classes)
        spelling++;
    if (spelling->classes == CLASS_CALL) {
        g_autofree char *callee = identifier_of(operation->target_name);
        g_autofree char *blamed = identifier_of(cause->other);
        return callee && g_strcmp0(callee, blamed) == 0
                   ? g_strconcat(spelling->pattern, callee, NULL)
                   : NULL;
    }
    if (spelling->pattern)
        return g_strdup(spelling->pattern);
    // Scalar code copies whole registers too.
    return operation_is(operation, CLASS_MOVE) ? NULL
                                               : pattern_capture("^(\\w+)", operation->row->text);
}

static void add_once(GArray *symptoms, const char *pattern, gboolean wanted)
{
    const Symptom symptom = {g_intern_string(pattern), wanted};
    for (guint i = 0; i < symptoms->len; i++)
        if (g_array_index(symptoms, Symptom, i).pattern == symptom.pattern)
            return;
    g_array_append_val(symptoms, symptom);
}

static void add_symptoms(GArray *symptoms, const Site *site, const Cause *cause)
{
    const gboolean wanted = cause->rule->loses != 0;
    const SiteSide *side = wanted ? &site->base : &site->cell;
    const MachineCode *code = side->code;
    // Those that run, and then the rest of the function: a vector loop may never be entered.
    const guint running = side->operations->len;
    for (guint i = 0; i < running + code->operations->len; i++) {
        const Operation *operation =
            i < running ? side->operations->pdata[i] : code_operation(code, i - running);
        g_autofree char *pattern =
            operation_is(operation, cause->rule->gains | cause->rule->loses) &&
                    (i < running || operation->row->function == cause->function)
                ? spell(code->architecture, operation, cause)
                : NULL;
        if (pattern)
            add_once(symptoms, pattern, wanted);
    }
}

GArray *diagnosis_symptoms(const Diagnosis *diagnosis)
{
    GArray *symptoms = g_array_new(FALSE, FALSE, sizeof(Symptom));
    for (guint i = 0; i < diagnosis->causes->len; i++) {
        const Cause *cause = &g_array_index(diagnosis->causes, Cause, i);
        // A second root is in another site.
        if (!cause->rule || (i > 0 && cause->is_root))
            break;
        add_symptoms(symptoms, diagnosis->site, cause);
    }
    return symptoms;
}
