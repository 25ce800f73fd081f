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
        g_autofree char *blamed = identifier_of(cause->evidence.other);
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

static void add_symptom(GArray *symptoms, const MachineCode *code, const Operation *operation,
                        const Cause *cause)
{
    if (!operation_is(operation, cause->rule->gains | cause->rule->loses))
        return;
    g_autofree char *pattern = spell(code->architecture, operation, cause);
    const Symptom symptom = {g_intern_string(pattern), cause->rule->loses != 0};
    array_for_each (const Symptom, known, symptoms)
        if (known->pattern == symptom.pattern)
            return;
    if (pattern)
        g_array_append_val(symptoms, symptom);
}

GArray *diagnosis_symptoms(const Diagnosis *diagnosis)
{
    GArray *symptoms = g_array_new(FALSE, FALSE, sizeof(Symptom));
    array_for_each (const Cause, cause, diagnosis->causes) {
        // A second root is in another site.
        if (!cause->rule || (cause->is_root && cause != diagnosis_root(diagnosis)))
            break;
        const SiteSide *side = cause->rule->loses ? &diagnosis->site->base : &diagnosis->site->cell;
        pointers_for_each (const Operation, operation, side->operations)
            add_symptom(symptoms, side->code, operation, cause);
        // Then the rest of the function: a vector loop may never be entered.
        array_for_each (const Operation, operation, side->code->operations)
            if (operation->row->function == cause->function)
                add_symptom(symptoms, side->code, operation, cause);
    }
    return symptoms;
}
