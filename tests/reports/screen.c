// What is read first: its length for any size of experiment, and that it stands alone.
#include "matrix/options/options.h"
#include "matrix/words.h"
#include "reports/document/render.h"
#include "reports/pages/pages.h"
#include "tests/support/reading.h"
#include "tests/test.h"

#define FOUR "lto=off,on pgo=off,on"

// A cell's time in a workload; 0 for a crash.
typedef double (*Time)(guint workload, guint cell);

static Results *suite_of(const char *axes, guint count, Time time)
{
    Results *results = synthetic_results(axes, METHOD_SOLO);
    results->run.invocation = "cd /private/place && optmatrix run suite.cfg";
    for (guint i = 0; i < count; i++) {
        results_add(results, TABLE_WORKLOADS, (Place){i, 0},
                    &(WorkloadRecord){.name = text_of("w%u", i),
                                      .root = "/src",
                                      .dir = "/src",
                                      .run = "{exe}",
                                      .check = "equal the baseline's"});
        for (guint cell = 0; cell < results->grid->cells->len; cell++) {
            const double seconds = time(i, cell);
            results_add(results, TABLE_OUTCOMES, (Place){i, cell},
                        &(Outcome){.status = seconds > 0 ? STATUS_OK : STATUS_CRASHED,
                                   .detail = text_of("it ended with status %u", cell),
                                   .digest = grid_cell(results->grid, cell)->id,
                                   .compiler = "cc",
                                   .compiler_version = "gcc version 12"});
            for (int round = 1; round <= 12 && seconds > 0; round++) {
                const gint64 ns = (gint64)(1e9 * seconds * (1 + 1e-5 * (round % 2) * cell));
                results_add(results, TABLE_TRIALS, (Place){i, cell},
                            &(Trial){TRIAL_SOLO, AS_BUILT, round, round, .wall_ns = ns,
                                     .user_ns = ns, .metric_count = NAN});
            }
        }
    }
    return results;
}

static const char *rendered(Document *taken, const TextStyle *style)
{
    g_autoptr(Document) document = taken;
    g_autofree char *text = style ? render_text(document, *style) : render_markdown(document);
    return text_of("%s", text);
}

static const char *summary_of(const Results *results, guint lines, guint width)
{
    g_autoptr(GPtrArray) analyses = analyses_new(results);
    Document *document = summary_document(analyses);
    document_fit(document, lines, &(Screen){width, width});
    return rendered(document, &(TextStyle){.width = width});
}

static const char *comment_of(const Results *results)
{
    g_autoptr(GPtrArray) analyses = analyses_new(results);
    return rendered(comment_document(analyses, "out"), NULL);
}

static double five_changed(guint workload, guint cell)
{
    static const double ratios[] = {0.5, 1.3, 1.9, 0.7, 1.6};
    return cell && workload < G_N_ELEMENTS(ratios) ? ratios[workload] : 1;
}

TEST(a_suite_has_one_table_sorted_by_the_change)
{
    g_autoptr(Results) results = suite_of("cc=old,new", 20, five_changed);
    const char *text = summary_of(results, 70, 100), *at = strstr(text, "  workload ");
    assert_has(text, "Regression in w2, w4 and w1. In w2: cc=new is 90.0");
    for (const char *row = "24130"; *row; row++)
        ck_assert_msg((at = strstr(at, text_of("\n  w%c ", *row))), "%s", text);
    ck_assert_int_eq(count_of(text, "\n  w"), 6);
    ck_assert_msg(strstr(text, "\nUnchanged, within 1%: w5, w6, w7, w8, w9, w10, w11, w12, w13 "
                               "and 6 more.\n"),
                  "%s", text);
    assert_has(comment_of(results), "`optmatrix why out --all`");
}

TEST(a_run_that_was_cut_short_casts_no_doubt_on_what_it_settled)
{
    g_autoptr(Results) results = suite_of("cc=old,new", 8, five_changed);
    results->run.finished = FALSE;
    const char *text = summary_of(results, 70, 100);
    assert_lacks(text, "not ruled out");
    assert_has(text, "Unchanged, within 1%: w5, w6 and w7.");
    assert_has(text, "The run is unfinished");
}

TEST(a_summary_says_nothing_twice)
{
    g_autoptr(Results) results = suite_of("cc=old,new", 5, five_changed);
    results->run.title = "w0";
    const char *text = summary_of(results, 70, 100);
    assert_has(text, "Project: w0, w1 and 3 more;");
    assert_lacks(text, "stay with the baseline");
    assert_has(report_of(results), "stay with the baseline");
}

// A third lose and a third gain, by ever more, and a few crash.
static double many_changed(guint workload, guint cell)
{
    const double size = 1.3 + 0.01 * workload + 0.1 * cell;
    if (cell == 0 || workload % 3 == 2)
        return 1;
    if (workload % 100 == 99)
        return 0;
    return workload % 3 ? 1 / size : size;
}

static const struct {
    const char *axes;
    guint workloads;
} sizes[] = {{"cc=old,new", 500},
             {FOUR, 20},
             {FOUR, 1},
             {FOUR " a=x,y,z b=x,y,z", 1},
             {FOUR " a=x,y,z b=x,y,z", 4}};

TEST_EACH(no_size_of_experiment_passes_the_bounds, sizes)
{
    g_autoptr(Results) results = suite_of(sizes[_i].axes, sizes[_i].workloads, many_changed);
    const char *comment = comment_of(results);
    ck_assert_int_le(count_of(comment, "\n"), 30);
    ck_assert_int_eq(count_of(comment, "\n|---|"), 1);
    assert_has(comment, "**Regression");
    assert_has(comment, "- Compiler: gcc version 12 - CPU: CPU");
    assert_has(comment, "To repeat it, with optmatrix 0: `optmatrix run suite.cfg`");

    g_autoptr(GPtrArray) analyses = analyses_new(results);
    const char *report = rendered(report_document(analyses, FALSE), NULL);
    const char *details = strstr(report, "<details>");
    ck_assert_int_le(count_of(report, "\n") - count_of(details, "\n"), 300);
    ck_assert_int_eq(count_of(report, "<details>"), count_of(report, "</details>"));
    if (sizes[_i].workloads == 1)
        return;
    // What is left when many workloads have failed, on a narrow terminal.
    const char *summary = summary_of(results, 30, 60);
    write_file("summary", summary);
    expect(0, "test $(fold -w 60 summary | wc -l) -le 30");
    assert_has(summary, "Regression in");
    assert_has(summary_of(results, 56, 100), "geometric mean");
}

TEST(a_table_that_is_cut_keeps_the_largest_losses)
{
    g_autoptr(Results) results = suite_of("cc=old,new", 99, many_changed);
    const char *text = summary_of(results, 40, 100);
    assert_has(text, "\n  w96 1.00 s 2.36x");
    assert_lacks(text, " w0 1.00 s");
    assert_has(text, "and 29 more. In w96:");
}

TEST(what_lies_beyond_a_line_is_folded_and_not_lost)
{
    Document *document = document_new();
    for (int i = 0; i < 10; i++)
        document_say(document, "%d", i);
    document_fold_from(document, 6);
    assert_has(rendered(document, NULL),
               "2 <details><summary>More</summary> 3 4 5 6 7 8 9 </details>");
}

// PGO gains without LTO, and loses with it.
static double like_lua(const char *id)
{
    if (strstr(id, "lto=off"))
        return strstr(id, "pgo=on") ? 0.5 : 1;
    return strstr(id, "pgo=on") ? 0.9 : 0.6;
}

TEST(a_headline_keeps_its_condition_and_agrees_with_its_row)
{
    g_autoptr(Results) results = measured(FOUR, like_lua);
    const char *text = report_of(results);
    assert_has(text, "Recommended: lto=off,pgo=on,");
    assert_has(text, "Regression: with PGO, lto=on is 80.");
    assert_has(text, "Even so, lto=on,pgo=on beats the baseline (-10%).");
    assert_has(text, "... against lto=off,pgo=on +80% (");
    assert_has(text, "with LTO, pgo=on is 50.");
}

TEST(a_level_that_is_not_settled_is_not_claimed)
{
    g_autoptr(Results) results = synthetic_results(FOUR, METHOD_SOLO);
    for (int round = 1; round <= 12; round++) {
        const double seconds[] = {1, round % 2 ? 1.6 : 0.8, 1, 1.4 + 1e-3 * (round % 2)};
        for (guint cell = 0; cell < 4; cell++)
            synthetic_trial(results, cell,
                            (Trial){TRIAL_SOLO, AS_BUILT, .round = round, .heat = round},
                            seconds[cell]);
    }
    assert_has(report_of(results), "Regression: with LTO, pgo=on is 40.");
}

static double slightly(guint workload G_GNUC_UNUSED, guint cell)
{
    return 1 + 0.06 * cell;
}

// With the check off, and with it due in a run that was killed; for one workload and for two.
TEST_TIMES(regression_is_not_said_before_the_layout_check, 4)
{
    g_autoptr(Results) results = suite_of("cc=old,new", 1 + _i / 2, slightly);
    results->run.check_layout = _i % 2;
    results->run.finished = !results->run.check_layout;
    const char *const texts[] = {report_of(results), strstr(html_of(results), "<body>"),
                                 comment_of(results), summary_of(results, 70, 100)};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
        assert_has(texts[i], "nconfirmed loss");
        assert_lacks(texts[i], "Regression");
    }
}

TEST(a_comment_mentions_nobody_and_links_nowhere)
{
    need_program("cmark-gfm");
    g_autoptr(Results) results = suite_of("cc=@old,#2", 2, five_changed);
    results->run.title =
        "(@team) fixes #12, GH-3 :tada: www.a.invalid [x](http://b.invalid) <b> a@c.invalid";
    write_file("a.md", comment_of(results));
    const char *html =
        expect(0, "cmark-gfm -e table -e autolink a.md | sed 's|<code>[^<]*</code>||g'").out;
    for (const char *const *part =
             (const char *[]){"@", "#", "GH-", ":tada:", "invalid", "<a", "<b>", NULL};
         *part; part++)
        assert_lacks(html, *part);
}

TEST(flags_are_shown_without_folders_or_values)
{
    g_auto(GStrv) words = words_split(
        "-O3 -Wall -I/a/inc -D KEY=madeup -DFAST=1 -DSIZE=64 -c /a/x.c -o /a/x.o -MF x.d -O2 -O3 "
        "-fprofile-use=/a/p -fplugin=/a/b.so -L/a -lm -Wl,-rpath,/a -static -isystem /a",
        NULL);
    g_auto(GStrv) shown = options_to_show(WORDS(words), (const char *[]){"-DSIZE=64", NULL});
    g_autofree char *text = g_strjoinv(" ", shown);
    ck_assert_str_eq(text,
                     "-DKEY=.. -DFAST=1 -DSIZE=64 -O2 -O3 -fprofile-use -fplugin=b.so -static");
}
