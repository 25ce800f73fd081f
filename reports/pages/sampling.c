#include "reports/pages/sampling.h"

#include "reports/analysis/symbols.h"

#include <string.h>

#define NOTABLE_LOSS 0.05
// With less, many stacks end before they have left the C library.
enum { ENOUGH_STACK_BYTES = 4096 };

static const char *say_shortfall(const Page *page, guint cell)
{
    Document *document = page->document;
    const Sampling *sampling = &assessment_readings(page->analysis->assessment, cell)->sampling;
    const char *name = say_cell(page, cell);
    if (!sampling->sampler)
        return NULL;
    if (strcmp(sampling->sampler, "none") == 0)
        return say(document, "%s has no profile: %s, and no other sampler would.", name,
                   sampling->problem ? sampling->problem : "one did not start");
    if (sampling->problem)
        return say(document, "%s was sampled by `%s`, because %s.", name, sampling->sampler,
                   sampling->problem);
    if (sampling->stack_bytes < ENOUGH_STACK_BYTES)
        return say(document,
                   "%s was sampled %s, so time in a library %s under the library's own name, not "
                   "its caller's. Larger sample buffers would mend that: see `ulimit -l`.",
                   name,
                   sampling->stack_bytes ? say(document, "with only %d bytes of each call stack",
                                               sampling->stack_bytes)
                                         : "without call stacks",
                   sampling->stack_bytes ? "may be" : "is");
    const GArray *profile = profile_of_cell(page->analysis, cell);
    const double lost =
        1 - (double)profile_kept_samples(profile) / (double)profile_samples(profile);
    return lost > NOTABLE_LOSS
               ? say(document,
                     "The kernel dropped %.0f%% of the samples of %s; its functions' times "
                     "are estimated from the rest.",
                     100 * lost, name)
               : NULL;
}

const char *say_sampling(const Page *page)
{
    g_autoptr(GArray) cells = analysis_focus(page->analysis);
    const char *said = NULL;
    for (guint i = 0; i < cells->len && !said; i++)
        said = say_shortfall(page, g_array_index(cells, guint, i));
    return said;
}
