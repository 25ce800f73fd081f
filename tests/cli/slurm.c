// What `run --slurm` refuses before any job exists. tests/slurm has the rest.
#include "tests/test.h"

static const struct {
    const char *option, *message;
} mistakes[] = {
    {"--slurm", "--slurm needs sbatch, which is not in PATH"},
    {"--slurm=fast", "as in --slurm='-p fast'"},
    {"--slurm='-p x --array=1-3'", "leave out --array"},
    {"--slurm=-Jmine", "leave out -J"},
    {"--slurm='-M other'", "set SLURM_CLUSTERS"},
    {"--slurm=\"--comment='open\"", "is a quote left open?"},
};

TEST_EACH(slurm_that_cannot_work_is_refused_before_anything_is_written, mistakes)
{
    write_file("a.c", "int main(void) { return 0; }\n");
    write_file("a.cfg",
               "workloads = ({ sources = \"a.c\"; }); axes = { o = [\"-O1\", \"-O2\"]; };");
    assert_has(expect(2, "PATH=$PWD $OM run --out out %s a.cfg", mistakes[_i].option).err,
               mistakes[_i].message);
    ck_assert(!g_file_test("out", G_FILE_TEST_EXISTS));
}
