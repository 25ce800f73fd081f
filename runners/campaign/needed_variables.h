// Which variables of the environment made a difference to a build. Only those are published.
#pragma once

#include "runners/campaign/plan.h"

// Takes every other variable out of the recipes of the plan's finished builds. A variable makes a
// difference if, without it, a build fails or has other command lines or other code. One stays if
// the time limit ends before that is known.
gboolean needed_variables_keep(const Plan *plan, const Progress *progress, GError **error);
