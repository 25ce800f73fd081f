// libFuzzer's way in. PARSER names the one to fuzz; without it, this lists them.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/parsers.h"

static const Parser *chosen;

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer declares it so.
int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    for (const Parser *parser = parsers; parser < parsers + PARSER_COUNT; parser++)
        if (g_strcmp0(g_getenv("PARSER"), parser->name) == 0)
            chosen = parser;
    for (const Parser *parser = parsers; !chosen && parser < parsers + PARSER_COUNT; parser++)
        printf("%s %s\n", parser->name, parser->seeds);
    if (!chosen)
        exit(0);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    chosen->parse((const char *)bytes, size);
    return 0;
}
