#include "runners/process/child.h"
#include "tests/test.h"

TEST(a_captured_child_that_hangs_is_ended_and_its_words_are_kept)
{
    Child child;
    g_autofree char *said = child_capture(
        &child, (ChildSpec){.argv = (const char *[]){"sh", "-c", "echo busy >&2; sleep 60", NULL},
                            .timeout_seconds = 1});
    ck_assert_int_eq(child.overrun.limit, LIMIT_TIME);
    ck_assert_str_eq(said, "busy\n");
}
