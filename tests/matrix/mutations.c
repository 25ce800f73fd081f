// A short, seeded stand-in for `make fuzz`. It finds most under the sanitizers.
#include <unistd.h>

#include "runners/process/folder.h"
#include "tests/support/parsers.h"
#include "tests/test.h"

enum { MUTANTS = 300, LONGEST = 4096 };

static void mutate(GString *bytes, GRand *random)
{
    static const char special[] = "\0\xff\n\r\"\\,;=({[%<|`>- 0919";
    const gsize at = (gsize)g_rand_int_range(random, 0, (gint32)bytes->len + 1);
    const gsize length = (gsize)g_rand_int_range(random, 0, (gint32)MIN(bytes->len - at, 40) + 1);
    switch (g_rand_int_range(random, 0, 4)) {
    case 0:
        g_string_erase(bytes, (gssize)at, (gssize)length);
        break;
    case 1:
        g_string_insert_len(bytes, g_rand_int_range(random, 0, (gint32)bytes->len + 1),
                            bytes->str + at, (gssize)length);
        break;
    case 2:
        g_string_overwrite_len(bytes, at, special + g_rand_int_range(random, 0, sizeof special), 1);
        break;
    default:
        g_string_truncate(bytes, MAX(at, bytes->len / 2));
    }
}

TEST_EACH(no_mutation_of_valid_input_breaks_a_parser, parsers)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    expect(0, "mkdir seeds work; cd seeds; %s", parsers[_i].seeds);
    ck_assert_int_eq(chdir("work"), 0);
    g_autoptr(GPtrArray) seeds = folder_list_files("../seeds");
    ck_assert_uint_gt(seeds->len, 0);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint i = 0; i < MUTANTS; i++) {
        g_autofree char *seed = NULL;
        gsize size = 0;
        ck_assert(g_file_get_contents(seeds->pdata[i % seeds->len], &seed, &size, NULL));
        g_autoptr(GString) bytes = g_string_new_len(seed, (gssize)MIN(size, LONGEST));
        for (guint changes = 0; changes < i / seeds->len % 5; changes++)
            mutate(bytes, random);
        parsers[_i].parse(bytes->str, bytes->len);
    }
}
