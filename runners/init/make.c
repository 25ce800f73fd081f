// What a Makefile links, as far as its text tells. make is not asked, since reading a Makefile
// runs its commands.
#include "matrix/each.h"
#include "matrix/owner.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/init/guess.h"
#include "runners/process/folder.h"

#include <string.h>

enum { MOST_FILES = 64, MOST_GOALS = 4096 };

typedef struct {
    GPtrArray *needs, *commands; // strings; the commands are not expanded yet
    gboolean phony;
} Rule;

typedef struct {
    char *folder;
    GHashTable *variables;
    GHashTable *rules;  // by target
    GPtrArray *targets; // in the text's order
} Makefile;

typedef struct {
    GPtrArray *programs;
    GPtrArray *unexplained; // Program: the last resort
    GPtrArray *makefiles;
    GHashTable *visited; // "folder/goal"
    const char *file_name;
    guint files_read;
} Walk;

DEFINE_FREE(Rule, rule_free, needs, commands)

DEFINE_FREE(Makefile, makefile_free, variables, rules, targets, folder)

static char **words_of(const char *text)
{
    g_autofree char *bare = g_strstrip(g_strdup(text));
    return pattern_split("\\s+", bare);
}

static Rule *rule_for(Makefile *makefile, const char *target)
{
    Rule *rule = g_hash_table_lookup(makefile->rules, target);
    if (!rule) {
        rule = g_new0(Rule, 1);
        rule->needs = g_ptr_array_new_with_free_func(g_free);
        rule->commands = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(makefile->rules, g_strdup(target), rule);
    }
    return rule;
}

// Conditions are not followed: the last branch wins, and what is meant for Windows never does.
static void assign(Makefile *makefile, const char *name, const char *kind, const char *value)
{
    if (pattern_matches("`|\\$[({]shell", value))
        value = "";
    const char *old = g_hash_table_lookup(makefile->variables, name);
    if ((old && *kind == '?') || strstr(value, ".exe") || strcmp(name, "MAKE") == 0)
        return;
    g_autofree char *expanded =
        *kind == ':' ? build_file_expand(value, makefile->variables, "") : g_strdup(value);
    g_autofree char *appended = old && *kind == '+' ? g_strconcat(old, " ", value, NULL) : NULL;
    build_variables_set(makefile->variables, name, appended ? appended : expanded);
}

// Leaves in `current` the rules that the next commands belong to.
static void read_rule(Makefile *makefile, const char *line, GPtrArray *current)
{
    g_autofree char *expanded = build_file_expand(line, makefile->variables, "");
    g_auto(GStrv) parts = pattern_first("^([^:=]*)::?([^=;|]*)(?:\\|[^;]*)?(?:;(.*))?$", expanded);
    if (!parts)
        return;
    g_ptr_array_set_size(current, 0);
    g_auto(GStrv) targets = words_of(parts[1]);
    g_auto(GStrv) needs = words_of(g_strdelimit(parts[2], ":", ' '));
    for (char **target = targets; *target; target++) {
        for (char **need = needs; *need && strcmp(*target, ".PHONY") == 0; need++)
            rule_for(makefile, *need)->phony = TRUE;
        if (pattern_matches("^\\.[^/]*$|%", *target))
            continue;
        Rule *rule = rule_for(makefile, *target);
        g_ptr_array_add(makefile->targets, g_strdup(*target));
        g_ptr_array_add(current, rule);
        for (char **need = needs; *need; need++)
            g_ptr_array_add(rule->needs, g_strdup(*need));
        if (*parts[3])
            g_ptr_array_add(rule->commands, g_strdup(parts[3]));
    }
}

// NOLINTNEXTLINE(misc-no-recursion): includes nest, up to a number of files.
static void read_file(Walk *walk, Makefile *makefile, const char *name)
{
    g_autofree char *path = g_build_filename(makefile->folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || g_str_has_suffix(name, ".d") ||
        walk->files_read++ >= MOST_FILES)
        return;
    g_autofree char *text = build_file_read(path);
    g_autoptr(GPtrArray) current = g_ptr_array_new();
    parts_for_each (line, text, "\n") {
        if (*line == '\t' && current->len) {
            pointers_for_each (Rule, rule, current)
                g_ptr_array_add(rule->commands, g_strdup(line));
            continue;
        }
        g_auto(GStrv) setting = pattern_first(
            "^\\s*(?:(?:export|override)\\s+)?([\\w.]+)\\s*([:?+]*)=\\s*(.*?)\\s*$", line);
        g_autofree char *included = pattern_capture("^\\s*-?include\\s+(\\S+)", line);
        if (setting) {
            assign(makefile, setting[1], setting[2], setting[3]);
        } else if (included) {
            g_autofree char *other = build_file_expand(included, makefile->variables, "");
            read_file(walk, makefile, other);
        } else if (strchr(line, ':')) {
            read_rule(makefile, line, current);
        }
    }
}

// It starts with the variables of its `parent`, which may hand them down.
static Makefile *makefile_in(Walk *walk, const char *folder, const Makefile *parent)
{
    pointers_for_each (Makefile, known, walk->makefiles)
        if (strcmp(known->folder, folder) == 0)
            return known;
    Makefile *makefile =
        NEW(Makefile, g_strdup(folder), build_variables_new(parent ? parent->variables : NULL),
            word_table_new((GDestroyNotify)rule_free), g_ptr_array_new_with_free_func(g_free));
    g_ptr_array_add(walk->makefiles, makefile);
    g_hash_table_remove(makefile->variables, ".DEFAULT_GOAL");
    build_variables_set(makefile->variables, "MAKE", "make");
    read_file(walk, makefile, walk->file_name);
    return makefile;
}

static const char *default_goal(const Makefile *makefile)
{
    const char *named = g_hash_table_lookup(makefile->variables, ".DEFAULT_GOAL");
    if (named)
        return named;
    return makefile->targets->len ? makefile->targets->pdata[0] : "all";
}

static void add_program(const Walk *walk, const Makefile *makefile, const char *name)
{
    g_autofree char *exe = g_build_filename(makefile->folder, name, NULL);
    if (*name != '/')
        programs_add(walk->programs, exe, NULL, TRUE);
}

static char *expand_command(Makefile *makefile, const char *goal, const char *text)
{
    build_variables_set(makefile->variables, "@", goal);
    return build_file_expand(text, makefile->variables, "");
}

// NULL when it links nothing.
static char *linked_by(const char *command)
{
    return pattern_matches("\\s-(c|E|S|shared)(\\s|$)", command)
               ? NULL
               : pattern_capture("\\s-o\\s*\"?([^\\s\";]+)", command);
}

static void follow_goal(Walk *walk, Makefile *makefile, const char *goal);

// NOLINTNEXTLINE(misc-no-recursion): each goal is followed once.
static void follow_submake(Walk *walk, Makefile *makefile, const char *command, char *arguments)
{
    g_autofree char *inner = pattern_capture("(?:\\bcd|\\s-C)\\s+([\\w./+-]+)", command);
    g_autofree char *folder = inner ? g_build_filename(makefile->folder, inner, NULL) : NULL;
    Makefile *other = folder ? makefile_in(walk, folder, makefile) : makefile;
    g_autofree char *bare =
        pattern_replace("\\s-[Cf]\\s+\\S+|\\s-\\S+|\\w+=(\"[^\"]*\"|\\S*)", arguments, "");
    g_auto(GStrv) goals = words_of(bare);
    if (!goals[0])
        follow_goal(walk, other, default_goal(other));
    // Only the shell knows a goal such as `uname`.
    for (char **goal = goals; *goal; goal++)
        follow_goal(walk, other, strpbrk(*goal, "`$") ? "all" : *goal);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void follow_command(Walk *walk, Makefile *makefile, const char *goal, const char *text)
{
    g_autofree char *command = expand_command(makefile, goal, text);
    g_autofree char *arguments = pattern_capture("(?:^|[\\s@+(;])make\\b([^;&|>)]*)", command);
    g_autofree char *output = linked_by(command);
    if (arguments)
        follow_submake(walk, makefile, command, arguments);
    else if (output)
        add_program(walk, makefile, output);
}

// With no commands of its own, make links it from an object or a source of its name.
static gboolean is_linked_implicitly(const Makefile *makefile, const Rule *rule, const char *goal)
{
    if (rule && (rule->phony || rule->commands->len))
        return FALSE;
    static const char *const endings[] = {".o", ".c", ".cc", ".cpp"};
    for (gsize i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *name = g_strconcat(goal, endings[i], NULL);
        if (folder_holds(makefile->folder, name) || (rule && paths_have(rule->needs, name)))
            return TRUE;
    }
    return FALSE;
}

// What is needed and has no rule of its own may come from a pattern, unless it is a source.
static void note_unexplained(const Walk *walk, const Makefile *makefile, const char *goal)
{
    g_autofree char *path = g_build_filename(makefile->folder, goal, NULL);
    if (*goal != '/' && !pattern_matches("^(all|clean|FORCE)$", goal) &&
        (!g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)))
        programs_add(walk->unexplained, path, NULL, TRUE);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void follow_goal(Walk *walk, Makefile *makefile, const char *goal)
{
    if (g_hash_table_size(walk->visited) >= MOST_GOALS ||
        !g_hash_table_add(walk->visited, g_build_filename(makefile->folder, goal, NULL)))
        return;
    const Rule *rule = g_hash_table_lookup(makefile->rules, goal);
    if (is_linked_implicitly(makefile, rule, goal))
        add_program(walk, makefile, goal);
    else if (!rule && makefile->targets->len)
        note_unexplained(walk, makefile, goal);
    for (guint i = 0; rule && i < rule->commands->len; i++)
        follow_command(walk, makefile, goal, rule->commands->pdata[i]);
    for (guint i = 0; rule && i < rule->needs->len; i++)
        follow_goal(walk, makefile, rule->needs->pdata[i]);
}

static gboolean links_itself(Makefile *makefile, const char *goal)
{
    const Rule *rule = g_hash_table_lookup(makefile->rules, goal);
    for (guint i = 0; !rule->phony && i < rule->commands->len; i++) {
        g_autofree char *command = expand_command(makefile, goal, rule->commands->pdata[i]);
        g_autofree char *output = linked_by(command);
        if (g_strcmp0(output, goal) == 0)
            return TRUE;
    }
    return is_linked_implicitly(makefile, rule, goal);
}

// What the default goal leaves out is asked for by name.
static void add_other_goals(const Walk *walk, Makefile *makefile)
{
    const gboolean is_top = strcmp(makefile->folder, ".") == 0;
    pointers_for_each (const char, goal, makefile->targets) {
        if (!links_itself(makefile, goal))
            continue;
        g_autofree char *exe = g_build_filename(makefile->folder, goal, NULL);
        g_autofree char *words =
            words_join(is_top ? (const char *[]){goal, NULL}
                              : (const char *[]){"-C", makefile->folder, goal, NULL});
        g_autofree char *build = g_strconcat("make -B {options} ", words, NULL);
        programs_add(walk->programs, exe, build, FALSE);
    }
}

void programs_of_make(GPtrArray *programs, const char *file_name)
{
    g_autoptr(GPtrArray) makefiles = g_ptr_array_new_with_free_func((GDestroyNotify)makefile_free);
    g_autoptr(GHashTable) visited = word_table_new(NULL);
    Walk walk = {programs, g_ptr_array_new_with_free_func(g_free), makefiles, visited, file_name,
                 0};
    Makefile *top = makefile_in(&walk, ".", NULL);
    follow_goal(&walk, top, default_goal(top));
    pointers_for_each (Makefile, makefile, makefiles)
        add_other_goals(&walk, makefile);
    if (programs->len == 0)
        g_ptr_array_extend_and_steal(programs, walk.unexplained);
    else
        g_ptr_array_unref(walk.unexplained);
}
