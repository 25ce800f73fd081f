#include "runners/binary/names.h"
#include "runners/builds/pgo/functions.h"
#include "runners/remarks/hot_remarks.h"
#include "tests/test.h"

typedef struct {
    const char *name, *file;
    int first_line, last_line;
} Function;

// `functions` ends with one without a name.
static HotRemarks *hot_remarks_of(const Function *functions)
{
    g_autoptr(GArray) profile = g_array_new(FALSE, FALSE, sizeof(ProfileRow));
    g_autoptr(GArray) instructions = g_array_new(FALSE, FALSE, sizeof(Instruction));
    for (const Function *each = functions; each->name; each++) {
        const ProfileRow row = {.symbol = each->name,
                                .host = each->name,
                                .host_file = each->file,
                                .function = each->name,
                                .file = each->file,
                                .in_program = TRUE,
                                .samples = 100};
        g_array_append_val(profile, row);
        Instruction code = {.function = each->name,
                            .file = each->file,
                            .line_file = each->file,
                            .line = each->first_line};
        g_array_append_val(instructions, code);
        code.line = each->last_line;
        g_array_append_val(instructions, code);
    }
    CellResults cell = {.profile = profile, .instructions = instructions};
    return hot_remarks_new(&(WorkloadResults){.cells = &cell, .cell_count = 1});
}

static const char *remarks_taken(HotRemarks *hot)
{
    g_autoptr(GArray) remarks = hot_remarks_take(hot);
    const char *text = "";
    for (guint i = 0; i < remarks->len; i++) {
        const Remark *remark = &g_array_index(remarks, Remark, i);
        text = text_of("%s%s in %s: %s\n", text, remark->function, remark->file, remark->text);
    }
    return text;
}

TEST(a_loop_that_lto_looks_at_again_is_not_said_to_be_unvectorised)
{
    write_file("a.c", "void scale(int *restrict a, int n)\n"
                      "{ for (int i = 0; i < n; i++) a[i] *= 3; }\n");
    expect(0, "clang -O2 -g -emit-llvm -c a.c -fsave-optimization-record -o first.bc && "
              "clang -O2 -c first.bc -fsave-optimization-record "
              "-foptimization-record-file=again.opt.ld.yaml");
    assert_has(read_file("again.opt.ld.yaml"), "already been vectorized");
    g_autoptr(HotRemarks) hot = hot_remarks_of((Function[]){{"scale", "a.c", 1, 2}, {0}});
    clang_read_remarks(&(Build){.recipe = &(Recipe){0}, .folder = "."}, hot);
    const char *said = remarks_taken(hot);
    assert_has(said, "scale in a.c: a.c:2: vectorized loop");
    assert_lacks(said, "already been");
}

TEST(clangs_records_are_read_as_yaml)
{
    write_file("a.opt.yaml", "--- !Missed\nPass: inline\nFunction: main\nArgs:\n"
                             "  - Callee: \"_ZN12_GLOBAL__N_16Parser3runEv\"\n"
                             "    DebugLoc: { File: 'it''s, here.cc',\n      Line: 3, Column: 0 }\n"
                             "  - String: ' not inlined\n      into '\n  - Caller: main\n...\n"
                             "--- !Passed\nPass: loop-vectorize\nFunction: _Z3sumIdET_v\n"
                             "DebugLoc: { File: 'it''s, here.cc', Line: 8, Column: 1 }\nArgs:\n  - "
                             "String: vectorized\n...\n"
                             "--- !Passed\nPass: inline\nArgs: [ cut short");
    g_autoptr(HotRemarks) hot = hot_remarks_of(
        (Function[]){{"(anonymous namespace)::Printer::run()", "it's, here.cc", 1, 1},
                     {"(anonymous namespace)::Parser::run()", "it's, here.cc", 3, 3},
                     {"sum<float>()", "it's, here.cc", 7, 9},
                     {"sum<double>()", "it's, here.cc", 7, 9},
                     {0}});
    clang_read_remarks(&(Build){.recipe = &(Recipe){0}, .folder = "."}, hot);
    ck_assert_str_eq(remarks_taken(hot),
                     "(anonymous namespace)::Parser::run() in it's, here.cc: (anonymous "
                     "namespace)::Parser::run() not inlined into main\n"
                     "sum<double>() in it's, here.cc: it's, here.cc:8: vectorized\n");
}

static const Function namesakes[] = {{"step", "a/util.c", 1, 5},
                                     {"step", "b/util.c", 1, 5},
                                     {"put(long)", "p.cc", 1, 1},
                                     {"put(char const*)", "p.cc", 2, 2},
                                     {"Parser::run()", "p.cc", 3, 3},
                                     {"tiny", "tiny.h", 1, 1},
                                     {0}};

static const struct {
    const char *function, *path, *about;
} remarks[] = {
    {"step.constprop.0", "/home/x/b/util.c", "step in b/util.c: said\n"},
    {"step", NULL, ""},
    {"void put(long int)", NULL, "put(long) in p.cc: said\n"},
    {"_ZL3putPKc", NULL, "put(char const*) in p.cc: said\n"},
    {"void put(int, int)", NULL, ""},
    {"void {anonymous}::Printer::run()", "p.cc", ""},
    {"Parser::run()::<lambda(int)>", "p.cc", ""},
    {"run", NULL, "Parser::run() in p.cc: said\n"},
};

TEST_EACH(a_remark_goes_to_no_namesake, remarks)
{
    g_autoptr(HotRemarks) hot = hot_remarks_of(namesakes);
    hot_remarks_about_function(hot, REMARK_INLINING, remarks[_i].function, remarks[_i].path,
                               "said");
    ck_assert_str_eq(remarks_taken(hot), remarks[_i].about);
}

TEST(a_line_is_of_one_of_two_files_with_one_base_name)
{
    g_autoptr(HotRemarks) hot = hot_remarks_of(namesakes);
    hot_remarks_about_line(hot, REMARK_VECTORS, "../b/util.c", 3, NULL, "said");
    hot_remarks_about_line(hot, REMARK_VECTORS, "c/util.c", 3, NULL, "other");
    ck_assert_str_eq(remarks_taken(hot), "step in b/util.c: util.c:3: said\n");
}

TEST(only_the_namesake_that_training_missed_is_untrained)
{
    const TrainedFunction records[] = {
        {"step", "src/a/util.c", 50},    {"step", "src/b/util.c", 0}, {"put(long)", "p.cc", 0},
        {"put(char const*)", "p.cc", 9}, {"Printer::run()", "", 0},   {"tiny", "a/util.c", 0},
        {"tiny", "b/util.c", 7}};
    g_autoptr(GArray) trained = g_array_new(FALSE, FALSE, sizeof(TrainedFunction));
    g_array_append_vals(trained, records, G_N_ELEMENTS(records));
    g_autoptr(HotRemarks) hot = hot_remarks_of(namesakes);
    hot_remarks_about_training(hot, trained);
    ck_assert_str_eq(remarks_taken(hot), "step in b/util.c: every count in its profile is zero\n"
                                         "put(long) in p.cc: every count in its profile is zero\n");
}

static const char *const bare_names[][2] = {
    {"void std::vector<T>::push_back(const T&) [with T = int]", "push_back"},
    {"const char* (anonymous namespace)::A::name() const.isra.0", "name"},
    {"A::size() const::Local::go(int)", "go"},
    {"main::{lambda at line 3}::operator()", "operator()"},
    {"bool operator<(const A&, const A&)", "operator<"},
    {"apply<main::{lambda at line 3}>", "apply"},
    {"sort.constprop", "sort"},
};

TEST_EACH(every_spelling_has_one_last_word, bare_names)
{
    g_autofree char *bare = name_bare(bare_names[_i][0]);
    ck_assert_str_eq(bare, bare_names[_i][1]);
}
