#include "runners/export/upstream.h"

#include "matrix/embedded.h"
#include "matrix/experiment/run_script.h"
#include "matrix/families.h"
#include "matrix/options/options.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/project/products.h"
#include "runners/process/folder.h"

#include <string.h>

const char *const upstream_names[SYSTEM_COUNT] = {
    [SYSTEM_MAKE] = "pgo.mk", [SYSTEM_CMAKE] = "pgo.cmake"};

// These stand in shell text until it has been escaped for one of the files.
#define PROGRAM_MARK "OPTMATRIX_PROGRAM"
#define DATA_MARK "OPTMATRIX_DATA"

// A command of this name, and not a word of another.
#define COMMAND(name) "((?:^|[;&(] *)(?:\\w+=\\S* +)*)" name "(?= |;|\\)|$)"
#define CONFIGURING_CMAKE COMMAND("cmake") "(?! +(?:--build|--install|-E))"

enum { MOST_TRAINING_LINES = 6 };

// What both files are made from. Its texts are interned.
typedef struct {
    Upstream *upstream;
    const Recipe *recipe;
    gboolean trains, has_cxx;
    const char *command; // that builds the project, with its options; "" without one
    const char *target;  // CMake's name for the program
    const char *compile, *link;
    char **training; // lines of shell
    GHashTable *values;
} Draft;

static void set(const Draft *draft, const char *name, const char *value)
{
    g_hash_table_insert(draft->values, g_strdup(name), g_strdup(value));
}

static const char *replaced(const char *pattern, const char *text, const char *replacement)
{
    return word_intern(pattern_replace(pattern, text, replacement));
}

static void note(const Draft *draft, const char *sentence)
{
    if (!g_strv_contains(WORDS(draft->upstream->notes), sentence))
        words_append(&draft->upstream->notes, sentence);
}

// What the project can call a file or folder of this machine. The caller frees it.
static char *name_within_project(const Draft *draft, const char *path)
{
    const char *within = path_within(path, draft->recipe->workload->dir);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *on_path = g_find_program_in_path(name);
    if (within)
        return g_build_filename(".", within, NULL);
    if (g_strcmp0(on_path, path) == 0)
        return g_steal_pointer(&name);
    if (!g_strv_contains(WORDS(draft->upstream->inputs), path))
        words_append(&draft->upstream->inputs, path);
    g_autofree char *shown = word_on_one_line(name);
    g_autofree char *sentence = g_strdup_printf(
        "Put %s into " UPSTREAM_INPUTS "/: it lay outside the project when it was measured.",
        shown);
    note(draft, sentence);
    return g_build_filename(UPSTREAM_INPUTS, name, NULL);
}

// Of a path with a glob or an output at its end, the part that exists is replaced.
static gboolean replace_path(const GMatchInfo *match, GString *result, gpointer data)
{
    const Draft *draft = data;
    g_autofree char *typed = g_match_info_fetch(match, 0);
    g_autofree char *whole = g_canonicalize_filename(typed, draft->recipe->workload->dir);
    g_autofree char *path = g_strdup(whole);
    while (*path && !g_file_test(path, G_FILE_TEST_EXISTS))
        *strrchr(path, '/') = '\0';
    // Every machine has these, as in --prefix=/usr/local.
    if (pattern_matches("^(/(tmp|usr|usr/local|opt|etc|var|(dev|proc|sys)(/.*)?)?)?$", path)) {
        g_string_append(result, typed);
        return FALSE;
    }
    g_autofree char *name = name_within_project(draft, path);
    g_string_append_printf(result, "%s%s", name, whole + strlen(path));
    return FALSE;
}

// Shell text on one line, without the paths that lead out of the project.
static const char *portable(const Draft *draft, const char *text)
{
    g_autoptr(GRegex) paths =
        g_regex_new("(?<=^|[\\s='\"<>:(]|\\s-\\w)(?:/|(?:\\./)?\\.\\./)[^\\s'\";|&<>():]*",
                    G_REGEX_RAW, 0, NULL);
    text = replaced("(?:\\\\|(&&|\\|\\|?|;|\\bdo|\\bthen) *)\\n\\s*", text, "\\1 ");
    text = replaced("\\s*\\n\\s*(?=\\S)", text, "; ");
    return word_intern(g_strstrip(
        g_regex_replace_eval(paths, text, -1, 0, 0, replace_path, (gpointer)draft, NULL)));
}

static void add_training_line(Draft *draft, const char *command, RunPart part)
{
    const RunContext context = {draft->recipe->workload,
                                draft->recipe->level_env,
                                {.exe = PROGRAM_MARK, .dir = ".", .data = DATA_MARK}};
    g_autofree char *text = run_script_command(&context, command, part);
    const char *line = portable(draft, text);
    words_take(&draft->training,
               g_strdup_printf(strpbrk(line, ";&>") ? "(%s) >/dev/null" : "%s >/dev/null", line));
}

static void list_training(Draft *draft)
{
    const Workload *workload = draft->recipe->workload;
    if (workload->serve) {
        note(draft, "Training needs a server and its clients, so that step is left to be written.");
        words_append(&draft->training, "echo 'Train " PROGRAM_MARK " here.'; false");
        return;
    }
    if (run_uses_data(workload))
        words_append(&draft->training, "mkdir -p " DATA_MARK);
    if (workload->setup)
        add_training_line(draft, workload->setup, RUN_HELPER);
    if (workload->prepare)
        add_training_line(draft, workload->prepare, RUN_HELPER);
    char **commands = workload->train ? workload->train : (char *[]){workload->run, NULL};
    for (char **command = commands; *command; command++)
        add_training_line(draft, *command, RUN_PROGRAM);
}

static void list_flags(Draft *draft)
{
    const Recipe *recipe = draft->recipe;
    g_auto(GStrv) compile = g_new0(char *, 1);
    g_auto(GStrv) link = g_strdupv(recipe->link_flags);
    options_for_each (flag, recipe->flags) {
        if (globs_match("-[ILB]* -i* @* */*", *flag) || strchr(flag[option_length(flag) - 1], '/'))
            note(draft, "The measured flags that name a file or a folder are left out.");
        else
            option_append(option_phase(*flag) == OPTION_LINK ? &link : &compile, flag);
    }
    if (recipe->lto != LTO_OFF && !recipe_leaves_lto(recipe) && !recipe_linker(recipe))
        words_add(&link, draft->upstream->build->toolchain->lld_flag, NULL);
    draft->compile = word_intern(words_join(WORDS(compile)));
    draft->link = word_intern(words_join(WORDS(link)));
}

static void note_what_is_left_out(const Draft *draft)
{
    static const char *const kinds[] = {
        [PGO_GIVEN] = "It was measured with a stored profile; these steps train one.",
        [PGO_CS] = "It was measured with context-sensitive PGO; these steps train only once.",
        [PGO_SAMPLED] = "It was measured with sample PGO; these steps instrument the program."};
    if (kinds[draft->recipe->pgo])
        note(draft, kinds[draft->recipe->pgo]);
    if (draft->recipe->bolt)
        note(draft, "It was measured after BOLT had rewritten it, which these steps leave out.");
}

// The real calls tell the program's language, its threads and its CMake target.
static gboolean read_calls(Draft *draft)
{
    const Build *build = build_compiled(draft->upstream->build);
    g_autoptr(GPtrArray) calls = calls_of_build(build);
    gboolean has_threads = draft->upstream->build->threaded;
    pointers_for_each (const Call, call, calls) {
        draft->has_cxx |= call_has_language(call, LANGUAGE_CXX);
        has_threads |= g_strv_contains(WORDS(call->argv), "-fopenmp");
    }
    const Workload *workload = draft->recipe->workload;
    const Call *link = workload->build ? products_link(calls, build->exe) : NULL;
    g_autofree char *words = link ? g_strjoinv(" ", link->argv) : NULL;
    char *target = pattern_capture("CMakeFiles/([^/ ]+)\\.dir/", words);
    g_autofree char *name = g_path_get_basename(workload->exe ? workload->exe : workload->name);
    draft->target = word_intern(target ? target : word_as_file_name(name));
    return has_threads;
}

// Fills in a template, once: a value may hold anything.
static char *fill(const Draft *draft, const char *path)
{
    GString *text = g_string_new(NULL);
    matches_for_each (line, ".*\\n", embedded(path)) {
        g_auto(GStrv) parts = pattern_split("@([A-Z_]+)@", line[0]);
        const gsize start = text->len;
        gboolean is_whole = TRUE;
        for (guint i = 0; parts[i] && is_whole; i++) {
            const char *value = i % 2 ? g_hash_table_lookup(draft->values, parts[i]) : parts[i];
            is_whole = value != NULL;
            g_string_append(text, is_whole ? value : "");
        }
        g_string_truncate(text, is_whole ? text->len : start);
    }
    g_autofree char *filled = g_string_free(text, FALSE);
    return pattern_replace(" +$|\"SHELL:\" ?", filled, "");
}

// How one of the two files spells things.
typedef struct {
    const char *(*escape)(const char *text);
    const char *folder;            // of the profile, within a flag
    const char *flag_quote;        // around that flag
    const char *program, *data;    // as replacements for pattern_replace
    const char *between_trainings; // ends one line of training, and starts the next
} Spelling;

static void set_common_values(const Draft *draft, const Spelling *spelling, gboolean has_threads)
{
    const gboolean merges = draft->upstream->build->toolchain->family->has_llvm_ir;
    const gboolean is_partial = draft->recipe->partial;
    const char *quote = spelling->flag_quote;
    g_autofree char *generate = g_strconcat(quote, "-fprofile-generate=", spelling->folder, quote,
                                            has_threads ? " -fprofile-update=atomic" : "", NULL);
    const char *for_gcc = is_partial ? " -fprofile-partial-training -Wno-error=missing-profile"
                                     : " -Wno-error=missing-profile";
    g_autofree char *use =
        g_strconcat(quote, "-fprofile-use=", spelling->folder, quote, merges ? "" : for_gcc, NULL);
    set(draft, "GENERATE", generate);
    set(draft, "USE", use);
    set(draft, "SPARSE", is_partial ? " --sparse" : "");
    set(draft, "IF_TRAINED", draft->trains ? "" : NULL);
    set(draft, "IF_MERGED", draft->trains && merges ? "" : NULL);
    set(draft, "COMPILE", spelling->escape(draft->compile));
    set(draft, "LINK", spelling->escape(draft->link));

    g_auto(GStrv) lines = g_new0(char *, 1);
    for (char **line = draft->training; *line; line++) {
        const char *text = replaced(PROGRAM_MARK, spelling->escape(*line), spelling->program);
        words_append(&lines, replaced(DATA_MARK, text, spelling->data));
    }
    const gboolean fits = g_strv_length(lines) <= MOST_TRAINING_LINES;
    g_autofree char *training = g_strjoinv(fits ? spelling->between_trainings : " && ", lines);
    set(draft, "TRAIN", training);
}

static const char *for_make(const char *text)
{
    return replaced("\\$", text, "$$");
}

static const char *for_cmake(const char *text)
{
    return replaced("[\\\\\"]|\\$(?=\\w*\\{)", text, "\\\\\\0");
}

// What configures the project comes before the Makefile, and so stays out of it. Where there is
// any, `make -B` would configure again without end.
static char *write_make(const Draft *draft, gboolean has_threads)
{
    Upstream *upstream = draft->upstream;
    const gboolean fits = !upstream->unchecked && upstream->system == SYSTEM_MAKE;
    g_auto(GStrv) parts = pattern_first("^(.*\\b(?:configure|autogen|autoreconf|bootstrap)\\b[^&;]*"
                                        "(?:&&|;) *)?(?:make clean *&& *)?(.*)",
                                        fits ? draft->command : "make");
    const gboolean cleans = *parts[1] && !pattern_matches("\\bcd ", parts[1]);
    const char *making = for_make(cleans || !*parts[1] ? parts[2] : parts[0]);
    making = replaced(COMMAND("make") "(?: +-B\\b)?", making,
                      *parts[1] ? "\\1$(MAKE) PGO_STEP=use" : "\\1$(MAKE) -B PGO_STEP=use");
    g_autofree char *rebuild = g_strconcat(cleans ? "$(MAKE) clean && " : "", making, NULL);
    set(draft, "REBUILD", rebuild);
    set(draft, "INSTRUMENT", replaced("PGO_STEP=use", rebuild, "PGO_STEP=generate"));
    set(draft, "COMPILER", draft->has_cxx ? "CXX" : "CC");

    const char *exe = draft->recipe->workload->exe;
    g_autofree char *path = g_strconcat("./", exe ? exe : draft->target, NULL);
    g_autofree char *program = word_quote(path);
    set_common_values(draft,
                      &(Spelling){for_make, "$(PGO_DIR)", "",
                                  replaced("\\\\", for_make(program), "\\\\\\\\"),
                                  "$(PGO_DIR)/data", "\n\t"},
                      has_threads);
    if (fits)
        upstream->script = g_strconcat(
            cleans ? parts[1] : "",
            "cp \"$1\" pgo.mk\n"
            "for file in GNUmakefile makefile Makefile; do [ ! -e $file ] || break; done\n"
            "printf '\\ninclude pgo.mk\\n' >>$file\n"
            "make pgo CC=\"$CC\" CXX=\"$CXX\"\n",
            NULL);
    return fill(draft, "runners/export/pgo.mk.txt");
}

// The path of the outermost CMakeCache.txt in the build's tree, or NULL. Interned.
static const char *find_cmake_cache(const Build *build)
{
    const char *found = NULL;
    owned_for_each (const char, path, build_files(build, "^/tree/(.*/)?CMakeCache\\.txt$"))
        if (!found || strlen(path) < strlen(found))
            found = g_intern_string(path);
    return found;
}

// Sets where CMake's two folders lie in the project.
static void set_cmake_folders(const Draft *draft, const char *cache)
{
    g_autofree char *tree = build_tree(build_compiled(draft->upstream->build));
    g_autofree char *binary = cache ? g_path_get_dirname(cache) : NULL;
    g_autofree char *text = cache ? file_read_text(cache) : NULL;
    g_autofree char *home = pattern_capture("^CMAKE_HOME_DIRECTORY:.*?/tree(/.*)$", text);
    const char *within = cache ? path_within(binary, tree) : "build";
    g_autofree char *quoted = word_quote(*within ? within : ".");
    set(draft, "BINARY_DIR", quoted);
    set(draft, "TO_TOP", replaced("/[^/]+", home ? home : "", "/.."));
}

// The file's own comment has the commands that are checked.
static char *write_cmake(const Draft *draft, gboolean has_threads, const char *cache)
{
    Upstream *upstream = draft->upstream;
    const gboolean fits = !upstream->unchecked && upstream->system == SYSTEM_CMAKE;
    set_cmake_folders(draft, fits ? cache : NULL);
    const char *binary = g_hash_table_lookup(draft->values, "BINARY_DIR");
    const char *command = fits ? draft->command : "cmake -B build && cmake --build build";
    const char *first = replaced(CONFIGURING_CMAKE, command,
                                 draft->trains ? "\\0 -DPGO_STEP=generate" : "\\0 -DPGO_STEP=use");
    g_autofree char *target = pattern_matches(" (--target|-t) ", command)
                                  ? g_strconcat(" --target ", draft->target, NULL)
                                  : g_strdup("");
    g_autofree char *rebuild =
        g_strdup_printf("cmake -DPGO_STEP=use %s && cmake --build %s%s", binary, binary, target);
    g_autofree char *spaced_link =
        g_strconcat(*draft->link ? " " : "", for_cmake(draft->link), NULL);
    set(draft, "INSTRUMENT", first);
    set(draft, "REBUILD", rebuild);
    set(draft, "SPACED_LINK", spaced_link);
    set(draft, "STEPS", draft->trains ? "generate or use" : "use");
    set(draft, "STEP_FLAGS", draft->trains ? " ${PGO_${PGO_STEP}}" : "");
    set(draft, "COMPILER", draft->has_cxx ? "CXX" : "C");

    g_autofree char *program = g_strdup_printf("'$<TARGET_FILE:%s>'", draft->target);
    set_common_values(draft,
                      &(Spelling){for_cmake, "${PGO_DIR}", "\"", program, "'${PGO_DIR}/data'",
                                  "\"\n    COMMAND sh -c \""},
                      has_threads);
    const char *including =
        replaced(CONFIGURING_CMAKE, first, "\\0 -DCMAKE_PROJECT_INCLUDE=\"$1\"");
    if (fits)
        upstream->script = draft->trains
                               ? g_strdup_printf("(%s)\ncmake --build %s --target pgo-train\n%s\n",
                                                 including, binary, rebuild)
                               : g_strdup(including);
    return fill(draft, "runners/export/pgo.cmake.txt");
}

static const char *choose_system(const Draft *draft, const char *cache)
{
    const Workload *workload = draft->recipe->workload;
    const gboolean is_cmake = cache && pattern_matches(CONFIGURING_CMAKE, draft->command);
    draft->upstream->system = is_cmake ? SYSTEM_CMAKE : SYSTEM_MAKE;
    if (!workload->build)
        return "the workload has no build of its own to include them";
    if (!is_cmake && (cache || !pattern_matches(COMMAND("make"), draft->command)))
        return "the workload's build command runs neither cmake nor make itself";
    if (draft->trains && workload->serve)
        return "they cannot train a server";
    return draft->recipe->debug_info ? NULL : "it was the compiler that was timed";
}

Upstream *upstream_new(const Build *build)
{
    Upstream *upstream =
        NEW(Upstream, build, .notes = g_new0(char *, 1), .inputs = g_new0(char *, 1));
    const Recipe *recipe = build->recipe;
    g_autoptr(GHashTable) values = word_table_new(g_free);
    Draft draft = {upstream, recipe, .trains = recipe->pgo != PGO_OFF,
                   .training = g_new0(char *, 1), .values = values};
    g_autofree char *command =
        recipe->workload->build ? recipe_build_command(recipe) : g_strdup("");
    draft.command = portable(&draft, replaced("\"\\$B/tree\"", command, "\"$PWD\""));
    // An empty {options} leaves a space too many.
    draft.command = replaced("(?:'[^']*'|\"[^\"]*\")(*SKIP)(*FAIL)| (?= )", draft.command, "");
    const char *cache = find_cmake_cache(build_compiled(build));
    upstream->unchecked = choose_system(&draft, cache);
    const gboolean has_threads = read_calls(&draft);
    note_what_is_left_out(&draft);
    list_flags(&draft);
    if (draft.trains)
        list_training(&draft);

    g_autofree char *title = g_strdup_printf(
        draft.trains ? "Profile-guided optimisation, as it was measured with %s %d."
                     : "An optimised build, with the flags that were measured with %s %d.",
        release_of(build->toolchain->version).title, build->toolchain->major);
    g_autofree char *notes =
        g_strjoinv(g_strv_length(upstream->notes) <= 4 ? "\n# " : " ", upstream->notes);
    set(&draft, "TITLE", title);
    set(&draft, "NOTES", *notes ? notes : NULL);
    upstream->texts[SYSTEM_MAKE] = write_make(&draft, has_threads);
    upstream->texts[SYSTEM_CMAKE] = write_cmake(&draft, has_threads, cache);
    g_strfreev(draft.training);
    return upstream;
}
