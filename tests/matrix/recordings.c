// The diagnosis of each program with a model-labelled answer, from its recorded listings.
#include "matrix/each.h"
#include "runners/process/folder.h"
#include "tests/support/recording.h"
#include "tests/test.h"

enum { PROGRAM_COUNT = 73 };

// What the diagnosis says where that is not the answer. A row must go when its miss is mended.
static const struct {
    const char *program, *says;
} known_misses[] = {
    // Both name the callee that is no longer inlined, where the answer names its caller.
    {"orbits", "lost-inlining in apply(Map const&, Point const&)"},
    {"samples", "lost-inlining in bucket"},
    // Only an experiment refutes this; see tests/long/refuting.c.
    {"vector-sra", "new-vectors in walk_ranges(unsigned int, unsigned int)"},
    // Only part of the loop loses its vectors.
    {"constant-lanes", "more-instructions in mix_frames"},
    // The new vector loop runs once a call, beside a loop that only moved.
    {"strided-fields", "alignment in tick"},
};

static const char *find_known_miss(const char *program)
{
    for (gsize i = 0; i < G_N_ELEMENTS(known_misses); i++)
        if (strcmp(known_misses[i].program, program) == 0)
            return known_misses[i].says;
    return NULL;
}

// Adds a line to `problems` unless the diagnosis is right, or wrong in the known way.
static void replay(const char *answer_path, GString *problems)
{
    g_autofree char *folder = g_path_get_dirname(answer_path);
    g_autofree char *program = g_path_get_basename(folder);
    g_auto(MadePair) pair = recording_replay(
        read_file(text_of("%s/tests/data/recordings/%s.txt", g_getenv("ROOT"), program)));
    const Diagnosis *diagnosis = pair.diagnosis;
    const Cause *root = diagnosis_root(diagnosis);
    const char *kind = root ? cause_types[root->kind]->name : "";
    const char *function = diagnosis->function ? diagnosis->function : "";
    const char *says = text_of("%s in %s", *kind ? kind : "no cause", function);
    const char *known_miss = find_known_miss(program);
    const gboolean is_right = answer_score(read_json(answer_path), kind, function) == ANSWER_RIGHT;
    if (is_right && known_miss)
        g_string_append_printf(problems, "\n%s is right now, and no known miss", program);
    else if (!is_right && g_strcmp0(says, known_miss) != 0)
        g_string_append_printf(problems, "\n%s: %s", program, says);
}

TEST(each_recorded_program_gets_its_answer)
{
    g_autoptr(GPtrArray) files = folder_list_files(g_getenv("PROGRAMS"));
    g_autoptr(GString) problems = g_string_new(NULL);
    guint count = 0;
    pointers_for_each (const char, file, files) {
        if (!g_str_has_suffix(file, "/answer.json"))
            continue;
        replay(file, problems);
        count++;
    }
    ck_assert_uint_ge(count, PROGRAM_COUNT);
    ck_assert_msg(problems->len == 0, "%s", problems->str);
}

TEST(a_replay_holds_all_that_was_recorded)
{
    const char *text =
        read_file(text_of("%s/tests/data/recordings/mcf-like.txt", g_getenv("ROOT")));
    g_auto(MadePair) pair = recording_replay(text);
    g_autofree char *again =
        recording_text(pair.assessment, assessment_comparison(pair.assessment, 0));
    ck_assert(strcmp(again, text) == 0);
}
