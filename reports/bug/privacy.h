// What a public bug report must not give away.
#pragma once

#include "reports/document/document.h"

typedef struct {
    const char *work_folder; // becomes "."
    const char *home, *user, *host;
} Privacy;

// Free the result with g_free.
char *privacy_scrub(const Privacy *privacy, const char *original);
// Before it is rendered, since wrapping and escaping could split a name.
void privacy_scrub_document(const Privacy *privacy, Document *document);
