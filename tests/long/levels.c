// Context-sensitive and sample PGO, BOLT and the linker axis: each applies, and says so only then.
#include "tests/test.h"

#define QUICK "--out out --rounds 2 --method solo --layout off"

// `rare` is on a path that no run takes, and `step` is inlined into a hot loop. Each training run
// adds a line to the file that it is given.
static const char program[] =
    "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
    "static unsigned step(unsigned x) { return x * 2654435761u + (x >> 7); }\n"
    "__attribute__((noinline)) unsigned churn(unsigned x, long n) {\n"
    "    while (n--) {\n"
    "        x = step(x);\n"
    "        if (n == 1L << 40) printf(\"rare %u %ld\\n\", x, n);\n"
    "    }\n"
    "    return x;\n"
    "}\n"
    "int main(int count, char **words) {\n"
    "    FILE *tally = count > 2 ? fopen(words[2], \"a\") : 0;\n"
    "    if (tally) fputs(\"trained\\n\", tally), fclose(tally);\n"
    "    printf(\"%u\\n\", churn(count, atol(words[1])));\n"
    "    if (count > 3) _exit(0);\n"
    "}\n";

static void need_bolt(void)
{
    if (!text_has(sh("$OM doctor").out, "The bolt axis can use"))
        skip("BOLT is not installed");
}

static void write_experiment(const char *compiler, const char *training, const char *axes)
{
    write_file("p.c", program);
    write_file("a.cfg", text_of("compiler = \"%s\"; flags = \"-O2\"; axes = { %s };\n"
                                "workloads = ({ name = \"p\"; sources = \"p.c\";\n"
                                "  run = \"{exe} 3000000\"; train = \"{exe} %s\"; });\n",
                                compiler, axes, training));
}

static const char *status_of(const char *id)
{
    return text_at(cell_json(id), "status");
}

TEST(cells_share_their_training_and_bolt_keeps_names_and_lines)
{
    need_program("clang");
    need_sampler();
    need_bolt();
    g_autofree char *here = g_get_current_dir();
    g_setenv("TALLY", here, TRUE);
    write_experiment("clang", "1000 $TALLY/tally",
                     "pgo = [\"on\", \"cs\"]; bolt = [\"off\", \"on\"];");
    expect(0, "$OM run a.cfg " QUICK " --threshold 90");
    // Once for each of on and cs, and once for BOLT on each.
    ck_assert_str_eq(expect(0, "wc -l < tally").out, "4\n");
    ck_assert_str_eq(text_at(cell_json("pgo=cs,bolt=on"), "symbols.0.name"), "churn");
    expect(0, "llvm-profdata show --showcs $(dirname $(ls out/builds/*/first.profdata))/merged.* | "
              "grep 'Total functions: [1-9]'");
    ck_assert_str_eq(
        expect(0, "for p in out/builds/*/program; do nm $p; done | grep -c 'churn.cold.0'").out,
        "2\n");
    assert_has(expect(0, "sqlite3 out/results.db \"select distinct function from instructions "
                         "where cell = 1 and line = 4\"")
                   .out,
               "step");

    assert_has(expect(0, "$OM run a.cfg " QUICK " --threshold 90").err, "reused 4 of 4 builds");
    expect(
        0,
        "rm $(dirname $(grep -L bolt.sh $(grep -l fcs-profile out/builds/*/build.log)))/program");
    assert_has(expect(0, "$OM run a.cfg " QUICK " --threshold 90").err, "reused 2 of 4 builds");
}

TEST(bolt_leaves_gccs_functions_in_their_own_files)
{
    need_sampler();
    need_bolt();
    write_experiment("gcc", "1000", "bolt = [\"off\", \"on\"];");
    expect(0, "$OM run a.cfg " QUICK " --threshold 90");
    ck_assert_str_eq(expect(0, "sqlite3 out/results.db \"select distinct cell, file from profiles "
                               "where host = 'churn' order by cell\"")
                         .out,
                     "0|p.c\n1|p.c\n");
}

static const char *const samplers[] = {"clang", "gcc"};

TEST_EACH(a_sample_profile_has_the_hot_lines_and_goes_into_the_reproducer, samplers)
{
    need_program(samplers[_i]);
    need_sampler();
    write_experiment(samplers[_i], "60000000", "pgo = [\"off\", \"sample\"];");
    expect(0, "$OM run a.cfg " QUICK);
    ck_assert_str_eq(status_of("pgo=sample"), "ok");
    if (_i == 0)
        expect(
            0,
            "grep -A9 '^churn:' out/builds/*/sample.prof | grep -E '^ 2(\\.[0-9]+)?: step:[1-9]'");
    expect(0, "$OM bug out --pair pgo=off pgo=sample && cmp out/bug/cell/sample.prof "
              "$(dirname out/builds/*/samples)/sample.prof && cp -rL out/bug away && rm -r out");
    assert_has(expect(0, "ROUNDS=1 sh away/reproduce.sh").out, "ratio");
}

// `drops` is a pattern of the flags that the compiler never gets to see.
static const struct {
    const char *compiler, *drops, *training, *axes, *status, *detail;
} failures[] = {
    {"clang", "-fprofile-sample-use=*", "60000000", "pgo = \"sample\";", "no-profile",
     "applied no part of the sample profile"},
    {"gcc", "-fauto-profile=*", "60000000", "pgo = \"sample\";", "no-profile",
     "applied no part of the sample profile"},
    {"gcc", "-none", "1", "pgo = \"sample\";", "no-profile", "train for longer"},
    {"clang", "-fcs-profile-generate", "1", "pgo = \"cs\";", "no-profile", "wrote no .profraw"},
    {"gcc", "-none", "1 /dev/null abrupt", "bolt = \"on\";", "no-profile", "left BOLT no counts"},
    {"gcc", "-none", "1 /dev/null abrupt", "bolt = \"on\"; pgo = \"on\";", "no-profile", ".gcda"},
    {"gcc", "-none", "1", "bolt = \"on\"; how = \"-static\";", "skipped", "a static program"},
    {"gcc", "-fuse-ld=*", "1", "linker = \"gold\";", "skipped", "does not run gold"},
    {"gcc", "-none", "1", "pgo = \"cs\";", "skipped", "GCC has no context-sensitive PGO"},
    {"gcc", "-none", "1", "lto = \"on\"; linker = \"lld\";", "skipped", "LLD cannot run GCC's LTO"},
};

TEST_EACH(a_kind_that_did_not_apply_is_not_measured, failures)
{
    need_program(failures[_i].compiler);
    need_sampler();
    if (strstr(failures[_i].axes, "bolt"))
        need_bolt();
    write_file("cc", text_of("#!/bin/sh\nfor word; do shift; case $word in %s) ;; *) set -- \"$@\" "
                             "\"$word\" ;; esac; done\nexec %s \"$@\"\n",
                             failures[_i].drops, failures[_i].compiler));
    write_experiment("./cc", failures[_i].training, failures[_i].axes);
    sh("chmod +x cc; $OM run a.cfg " QUICK);
    ck_assert_str_eq(text_at(workload_json(), "cells.0.status"), failures[_i].status);
    assert_has(text_at(workload_json(), "cells.0.detail"), failures[_i].detail);
}

TEST(each_linker_links_and_a_missing_tool_names_its_package)
{
    need_program("ld.gold");
    need_program("ld.lld");
    need_program("ld.mold");
    write_experiment("gcc", "1", "linker = [\"bfd\", \"gold\", \"lld\", \"mold\"];");
    expect(0, "$OM run a.cfg " QUICK " --threshold 90");
    for (int i = 0; i < 4; i++)
        ck_assert_str_eq(text_at(workload_json(), text_of("cells.%d.status", i)), "ok");

    write_experiment("gcc", "1", "linker = [\"bfd\", \"mold\"]; bolt = [\"off\", \"on\"];");
    expect(0, "mkdir few; ln -s /usr/bin/* few; rm -f few/*mold few/*bolt*; "
              "PATH=$PWD/few $OM run a.cfg " QUICK);
    assert_has(text_at(cell_json("linker=mold,bolt=off"), "detail"), "apt install mold");
    assert_has(text_at(cell_json("linker=bfd,bolt=on"), "detail"), "apt install bolt-19");
}

// It answers as gold would, and links with GNU ld.
TEST(a_linker_is_believed_only_on_its_mark_and_flags_mean_what_they_did)
{
    write_file("fake/ld.gold", "#!/bin/sh\ncase \"$*\" in *--version*) exec echo GNU gold 1 ;; "
                               "esac\nexec ld.bfd \"$@\"\n");
    write_experiment("gcc -Bfake", "1", "linker = [\"bfd\", \"gold\"];");
    expect(3, "chmod +x fake/*; $OM run a.cfg " QUICK);
    assert_has(text_at(cell_json("linker=gold"), "detail"), "lacks the mark that gold leaves");
    write_experiment("gcc -Bfake", "1", "linker = [\"\", \"-fuse-ld=gold\"]; bolt = \"-DX\";");
    expect(0, "$OM run a.cfg " QUICK);
    ck_assert_str_eq(text_at(workload_json(), "cells.1.status"), "ok");
}
