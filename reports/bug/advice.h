// What the reporter is told on the terminal once a bug is written: how to file it, and what to do
// first.
#pragma once

#include "reports/bug/issue.h"

typedef struct {
    const char *folder;     // of the bug, as the user would type it
    gsize archive_bytes;    // 0 when none could be made
    gboolean lacks_checker; // FileCheck
    gboolean follows_why;   // whose answer has said some of it
} Delivery;

// It keeps nothing of what it is given.
void advice_add(Document *document, const Issue *issue, const Delivery *delivery);
