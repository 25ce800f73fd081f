#include "tests/test.h"

#include <unistd.h>

#define COMPARE "compare --out out --rounds 3 --layout off "

static const char *query(const char *sql)
{
    need_program("sqlite3");
    return expect(0, "sqlite3 out/*.db \"%s\"", sql).out;
}

// The tool as an ordinary user, after `before`.
static Ran compare_as_user(const char *before)
{
    need_program("setpriv");
    if (getuid() != 0 || strcmp(read_file("/proc/sys/kernel/perf_event_paranoid"), "2\n") != 0)
        skip("it needs root, to become another user, and perf_event_paranoid=2");
    if (sysconf(_SC_PAGESIZE) != 4096 ||
        strcmp(read_file("/proc/sys/kernel/perf_event_mlock_kb"), "516\n") != 0)
        skip("it needs the usual page size and perf_event_mlock_kb");
    compile("hog", "hog.c", "");
    compile("a", "copier.c", "-DTURNS=4000");
    compile("b", "copier.c", "-DTURNS=12000");
    // The kernel's allowance is for each user, so this one is nobody else's.
    return expect(0,
                  "cp $OM om; chmod 777 .; setpriv --reuid %d --regid 65534 --clear-groups "
                  "sh -c '%s ./om " COMPARE "--prebuilt a b'",
                  100000 + getpid(), before);
}

static const struct {
    const char *before, *sampling, *caveat;
} limits[] = {
    {"ulimit -l 0;", "0|8192\n", NULL},
    {"ulimit -l 64; ./hog", "0|512\n", "only short call stacks"},
    {"ulimit -l 32; ./hog", "0|0\n", "without call stacks"},
    {"ulimit -l 0; ./hog", "1|4096\n", "was sampled by ptrace"},
    {"./deny", "1|4096\n", NULL},
};

TEST_EACH(the_sampler_fits_an_ordinary_users_limits, limits)
{
    if (strstr(limits[_i].before, "hog") && !strstr(limits[_i].before, "-l 0") &&
        sysconf(_SC_NPROCESSORS_CONF) != 2)
        skip("what fits in so little depends on the number of CPUs, and is known for two");
    compile("deny", "deny.c", "");
    const Ran ran = compare_as_user(limits[_i].before);
    ck_assert_str_eq(query("select distinct sampler = 'ptrace', stack_bytes from samplings"),
                     limits[_i].sampling);
    if (limits[_i].caveat)
        assert_has(ran.out, limits[_i].caveat);
    else
        assert_lacks(ran.out, "was sampled");
    ck_assert_str_eq(query("select distinct function from profiles where callee = 'memcpy'"),
                     strstr(limits[_i].sampling, "|0") ? "" : "copy\n");
}

TEST(with_no_sampler_that_starts_the_run_ends_well_and_says_why)
{
    compile("deny", "deny.c", "-DPTRACE -DALLOW_EVENTS");
    // LeakSanitizer needs ptrace itself.
    const Ran ran = compare_as_user("ulimit -l 0; LSAN_OPTIONS=detect_leaks=0 ./deny ./hog");
    assert_has(ran.out, "has no profile");
    assert_has(ran.out, "no locked memory is left");
    ck_assert_str_eq(text_at(cell_json("variant=a"), "sampling.sampler"), "none");
}

// The same work, in one function or in many.
static const struct {
    int functions;
    gboolean is_sampled_again;
} spreads[] = {{1, FALSE}, {400, TRUE}};

TEST_EACH(a_loss_is_sampled_until_it_is_accounted_for, spreads)
{
    need_sampler();
    const int count = spreads[_i].functions;
    g_autoptr(GString) text = g_string_new(
        "#define F(n) void f##n(void) { for (volatile int i = 0; i < TURNS; i++); }\n");
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "F(%d)\n", i);
    g_string_append(text, "int main(void) {\n");
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "f%d();\n", i);
    write_file("main.c", text_of("%s}\n", text->str));
    const Ran ran = expect(0,
                           "$OM compare -v --out out --rounds 30 --layout off 'gcc -DTURNS=%d' "
                           "'gcc -DTURNS=%d' -- main.c",
                           20000000 / count, 32000000 / count);
    ck_assert_int_eq(text_has(ran.err, "samples do not account for the loss"),
                     spreads[_i].is_sampled_again);
}
