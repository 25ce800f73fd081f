#include "cli/searching.h"

#include "cli/terminal.h"
#include "runners/process/interrupt.h"

#include <math.h>

int searching_run(const SearchRequest *request, const Subject *subject, const char *folder,
                  GError **error)
{
    const Analysis *analysis = subject->analysis;
    const Pair pair = analysis->subject->pair;

    interrupt_catch_signals();
    Progress *progress = terminal_progress_new();
    const SearchSpec spec = {
        subject->store,
        folder,
        analysis->index,
        pair,
        *request,
        fmax(analysis_run_seconds(analysis, pair.base) + analysis_run_seconds(analysis, pair.cell),
             0),
        progress};
    const int number = searches_make(&spec, error);
    terminal_progress_free(progress);
    return number;
}
