#include "reports/pages/pass.h"

#include <math.h>

static const char *say_share(Document *document, const Culprit *culprit)
{
    return culprit->gone.value >= 0.995
               ? "all"
               : say(document, "%.0f%% (%.0f to %.0f)", 100 * culprit->gone.value,
                     100 * culprit->gone.low, fmin(100 * culprit->gone.high, 100));
}

void pass_add(const Page *page, const Culprit *culprit)
{
    Document *document = page->document;
    const char *label =
                   tone(document, TONE_PLAIN,
                        culprit->ruling == RULING_PROVEN ? "Pass (proven):" : "Pass (likely):"),
               *name = code(document, culprit->name), *flags = code(document, culprit->detail);
    Block *paragraph = document_paragraph(
        document,
        culprit->removed
            ? say(document,
                  "%s the slow cell lacks the work that %s does in the base. With %s, which keeps "
                  "it from that work, the base has %s of the loss.",
                  label, name, flags, say_share(document, culprit))
            : say(document,
                  "%s %s makes the loss. With %s, which keeps it from its work, %s of the loss is "
                  "gone.",
                  label, name, flags, say_share(document, culprit)));
    if (culprit->dumps)
        block_add(paragraph,
                  say(document,
                      "The function just before and after it is in %s of the results folder, and "
                      "among a bug's attachments.",
                      code(document, say(document, "%s/", culprit->dumps))),
                  NULL);
}
