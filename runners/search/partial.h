// Candidates for a trial that are one side's finished build with a part replaced: the link, or the
// files in which the time is spent and then the link. They are not trained again, and have no copy
// of the project. A trial only nominates; a proof is always of a whole build.
#pragma once

#include "matrix/search/extra.h"
#include "runners/search/search.h"

typedef struct Partials Partials;

Partials *partials_new(Search *search, Side side);
void partials_free(Partials *partials);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Partials, partials_free)

// A Recipe for each extra flag: of a partial build where one will do, and else of a whole one. They
// borrow from `partials` and from the extra flags. This may stop the search.
GPtrArray *partials_recipes(Partials *partials, Extra *const *extras, guint count);
