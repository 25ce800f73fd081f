// Whether a third build has the change that a diagnosis names: the same rule is tried again, with
// that build in place of the slow cell.
#include "matrix/diagnosis/diagnosis.h"

#include "matrix/diagnosis/rules/rule.h"

// The site that has the base's hottest part of `original`.
static const Site *find_same_site(const Contrast *contrast, const Site *original)
{
    pointers_for_each (const Site, site, contrast->sites)
        array_for_each (const guint, region, site->base.regions)
            if (*region == index_at(original->base.regions, 0))
                return site;
    return NULL;
}

// The first of its causes that a flag can undo, which is not so of training; or NULL.
static const Cause *find_curable(const Diagnosis *diagnosis)
{
    array_for_each (const Cause, cause, diagnosis->causes) {
        if (cause->is_root && cause != diagnosis_root(diagnosis))
            break;
        if (cause->rule && cause_types[cause->kind]->difference != DIFFERS_IN_TRAINING)
            return cause;
    }
    return NULL;
}

// For a site where the base spends no time at all, so that the code itself is the change.
static ChangePresence find_code_anywhere(const Contrast *contrast, const Site *slow)
{
    pointers_for_each (const Site, site, contrast->sites)
        if (side_find_same_code(&site->cell, &slow->cell) != NO_INDEX)
            return CHANGE_IS_THERE;
    return contrast->sites->len ? CHANGE_IS_GONE : CHANGE_IS_UNKNOWN;
}

ChangePresence diagnosis_find_change(const Diagnosis *diagnosis, const CellResults *build)
{
    const Contrast *original = diagnosis->contrast;
    const Site *slow = diagnosis->site;
    if (!slow)
        return CHANGE_IS_UNKNOWN;
    g_autoptr(Contrast) contrast = contrast_new(original->base, build, 1, original->layout);
    contrast->cell = original->cell; // the build has no flags or remarks of its own on record
    contrast_pair_sites(contrast);
    if (slow->base.regions->len == 0)
        return find_code_anywhere(contrast, slow);
    const Site *site = find_same_site(contrast, slow);
    if (!site)
        return CHANGE_IS_UNKNOWN;
    const Cause *cause = find_curable(diagnosis);
    if (!cause)
        return side_find_same_code(&site->cell, &slow->cell) == NO_INDEX ? CHANGE_IS_GONE
                                                                         : CHANGE_IS_THERE;
    const Difference difference = cause_types[cause->kind]->difference;
    // Only timing can tell how often code runs.
    if (!site->cell.code->architecture || difference == DIFFERS_IN_FREQUENCY)
        return CHANGE_IS_UNKNOWN;
    Evidence evidence = {0};
    const gboolean fires = cause->rule->find(site, &evidence);
    const gboolean has_moved = difference == DIFFERS_IN_PLACEMENT && evidence.after != cause->after;
    return fires && !has_moved ? CHANGE_IS_THERE : CHANGE_IS_GONE;
}
