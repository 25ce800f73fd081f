// A bug's title, in the convention of its compiler's tracker.
#pragma once

#include "reports/pages/phrases.h"

// Of the analysis's subject, without any markup, in at most 255 bytes.
const char *say_title(const Page *page);
