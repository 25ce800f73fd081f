// The page of `optmatrix history`.
#pragma once

#include "reports/analysis/tracks.h"
#include "reports/document/document.h"

Document *history_document(const History *history, gboolean with_drawings);
