// The overview of several workloads: a table of workloads by cells, and each cell's mean.
#pragma once

#include "reports/pages/phrases.h"

void suite_add(Document *document, const GPtrArray *analyses);
