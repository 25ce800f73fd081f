#include "reports/document/render.h"
#include "tests/test.h"

#define HOSTILE "a|b `c` *d* _e_ <img> [f](g) &amp; \\ #1"
#define AS_HTML "a|b `c` *d* _e_ &lt;img&gt; [f](g) &amp;amp; \\ "

static Document *hostile_document(void)
{
    Document *document = document_new();
    document_paragraph(document, "- " HOSTILE "\033[2J");
    block_add(document_table(document, "lr"), "one", "two", code(document, HOSTILE),
              tone(document, TONE_BAD, HOSTILE), NULL);
    document_code(document, "", "```\n\033[2J# not a heading");
    return document;
}

TEST(users_text_stays_text_in_markdown)
{
    need_program("cmark-gfm");
    g_autoptr(Document) document = hostile_document();
    g_autofree char *markdown = render_markdown(document);
    write_file("a.md", markdown);
    const char *html = expect(0, "cmark-gfm -e table -e strikethrough a.md").out;
    assert_has(html, "<p>- " AS_HTML "<code>#1</code> [2J</p>");
    assert_has(html, "<td><code>" AS_HTML "#1</code></td> <td align=\"right\"><strong>" AS_HTML
                     "<code>#1</code></strong></td>");
    assert_has(html, "<pre><code>``` [2J# not a heading </code></pre>");
}

TEST(users_text_cannot_drive_the_terminal)
{
    g_autoptr(Document) document = hostile_document();
    g_autofree char *plain = render_text(document, (TextStyle){.width = 200, .colour = FALSE});
    g_autofree char *coloured = render_text(document, (TextStyle){.width = 200, .colour = TRUE});
    assert_has(plain, HOSTILE);
    assert_lacks(plain, "\033");
    assert_has(coloured, "\033[1;31ma|b");
    assert_lacks(coloured, "\033[2J");
}

TEST(columns_line_up_and_the_last_one_wraps)
{
    g_autoptr(Document) document = document_new();
    block_add(document_table(document, "lrl"), "name", "ms", "", "\u65e5\u672c", "100",
              "aaaaaaaaaa bbbbbbbbbb cccccccccc", NULL);
    g_autofree char *text = render_text(document, (TextStyle){.width = 40, .colour = FALSE});
    ck_assert_str_eq(
        text, "  name   ms\n  \u65e5\u672c  100  aaaaaaaaaa bbbbbbbbbb\n             cccccccccc\n");
}

TEST(a_folded_command_means_the_same_to_a_shell)
{
    const char *command =
        "printf '%s|' 'one two three four five six seven eight nine ten eleven' "
        "\"it's \\\"quoted\\\" and runs on for longer than a line does\" "
        "a\\$b\\$c\\$d\\$e\\$f\\$g\\$h\\$i\\$j\\$k\\$l\\$m\\$n\\$o\\$p 'it'\\''s'";
    g_autoptr(Document) document = document_new();
    document_code(document, "sh", command);
    write_file("whole.sh", command);
    for (guint width = 24; width < 40; width++) {
        g_autofree char *text = render_text(document, (TextStyle){.width = width, .strict = TRUE});
        write_file("folded.sh", text);
        ck_assert_str_eq(expect(0, "sh folded.sh").out, expect(0, "sh whole.sh").out);
        expect(0, "test $(wc -L < folded.sh) -le %u", width);
    }
}

TEST(only_the_backticks_of_a_format_make_code)
{
    g_autoptr(Document) document = document_new();
    ck_assert_str_eq(say(document, "%s `-%.*s%d` %s `%s`", "`a`", 3, "b`\002c", 7, "`", ""),
                     "`a` \001-b` 7\002 ` \001\"\"\002");
}
