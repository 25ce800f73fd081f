// Axes as an experiment file spells them, and what the built-in ones mean.
#pragma once

#include "matrix/experiment/axis.h"
#include "matrix/experiment/setting.h"

// Nothing is borrowed from `setting`. Errors start with its file and line.
Axis *axis_read(const config_setting_t *setting, GError **error);
