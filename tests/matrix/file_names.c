#include "matrix/words.h"
#include "tests/test.h"

#define LONG "0123456789012345678901234567890123456789012345678901234567890123456789"

static const char *const words[] = {"a_b", "a b", "a/b",      "A_B",      "编码", "解码", "€",
                                    "£",   "..",  "_.",       ".",        "",     "-x",   "\xff",
                                    "Lua", "é",   (LONG "a"), (LONG "b"), NULL};

TEST(each_word_gets_a_name_of_its_own)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) taken = g_new0(char *, 1);
    for (const char *const *word = words; *word; word++) {
        g_autofree char *name = file_name_among(*word, words);
        ck_assert_msg(*name && !strchr(".-", *name) && !strchr(name, '/') && strlen(name) < 80,
                      "%s", name);
        ck_assert_msg(g_hash_table_add(seen, g_utf8_casefold(name, -1)), "%s", name);
        g_autofree char *numbered = file_name_unused(*word, ".txt", WORDS(taken));
        ck_assert_msg(g_hash_table_add(seen, g_utf8_casefold(numbered, -1)), "%s", numbered);
        words_append(&taken, numbered);
    }
}

TEST(a_plain_word_keeps_its_name)
{
    for (const char *const *word = (const char *[]){"a_b", "Lua", "编码", NULL}; *word; word++) {
        g_autofree char *name = file_name_among(*word, words);
        ck_assert_str_eq(name, *word);
    }
}
