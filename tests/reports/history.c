// When a ratio counts as changed, on made-up runs.
#include "reports/document/render.h"
#include "reports/pages/pages.h"
#include "tests/support/synthetic.h"
#include "tests/test.h"

static double ratio_now;

static double truth(const char *cell_id)
{
    return strcmp(cell_id, "lto=on") == 0 ? ratio_now : 1;
}

static const struct {
    double ratios[5];
    int unsettled; // the run that has one round, from 1
    guint changes;
    const char *says;
} histories[] = {
    {{1.1, 1.105, 1.1, 1.104, 1.1}, 0, 0, "No ratio is shown to have changed over 5 runs."},
    {{1.1, 1.1, 1.5, 1.5, 1.5}, 0, 1, "got worse at run 3, from +10%"},
    {{1.1, 1.1, 1.5, 1.5, 1.5}, 3, 1, "got worse between runs 2 and 4"},
    {{1.1, 1.5, 1.1, 1.1, 1.1}, 0, 2, "got better at run 3, from +50%"},
    {{1.1, 1.105, 1.11, 1.115, 1.12}, 0, 1, "got worse between runs"},
    {{1.1, 1.1, 3, 1.1, 1.1}, 3, 0, "No ratio is shown to have changed"},
};

TEST_EACH(a_ratio_changes_when_the_intervals_part, histories)
{
    g_autoptr(Tracks) history = tracks_new();
    for (int run = 1; run <= 5; run++) {
        g_autoptr(Results) results = synthetic_results("lto=off,on", METHOD_SOLO);
        ratio_now = histories[_i].ratios[run - 1];
        synthetic_rounds(results, TRIAL_SOLO, run == histories[_i].unsettled ? 1 : 30, truth);
        tracks_add_run(history, (guint)run, results);
    }
    ck_assert_uint_eq(history->all->len, 1);
    ck_assert_uint_eq(((const Track *)history->all->pdata[0])->changes, histories[_i].changes);
    g_autoptr(Document) document = history_document(history, TRUE);
    g_autofree char *text = render_text(document, (TextStyle){.width = 100});
    assert_has(text, histories[_i].says);
    if (histories[_i].changes)
        assert_has(text, "look to the machine's load");
    g_autofree char *html = render_html(document, "History");
    assert_lacks(html, "nan");
}
