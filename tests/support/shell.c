#include "tests/support/shell.h"

#include <math.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

const char absent_text[] = "";
static GPtrArray *kept;
static char *sandbox;

static void *keep(void *memory)
{
    if (!kept)
        kept = g_ptr_array_new();
    g_ptr_array_add(kept, memory);
    return memory;
}

const char *text_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(text);
}

void shell_init(void)
{
    const char *root = keep(g_get_current_dir());
    const char *build = keep(g_path_get_dirname(keep(g_file_read_link("/proc/self/exe", NULL))));
    g_setenv("OM", text_of("%s/optmatrix", build), TRUE);
    g_setenv("ROOT", root, TRUE);
    g_setenv("CONFIGS", text_of("%s/configs", root), TRUE);
    g_setenv("PROGRAMS", text_of("%s/tests/programs", root), TRUE);
    g_setenv("XDG_STATE_HOME", text_of("%s/state", build), TRUE);
    g_unsetenv("NO_COLOR");
    // A test's own make is no part of the one that runs the tests.
    g_unsetenv("MAKEFLAGS");
    g_unsetenv("MAKELEVEL");
}

void shell_enter_sandbox(void)
{
    sandbox = keep(g_dir_make_tmp("om-test-XXXXXX", NULL));
    if (!sandbox || chdir(sandbox) != 0)
        g_error("cannot make a temporary folder");
}

void shell_leave_sandbox(void)
{
    if (chdir("/") == 0)
        sh("rm -rf '%s'", sandbox);
}

Ran sh(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *command = keep(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    char *out = NULL, *err = NULL;
    int status = 0;
    const gint64 began_us = g_get_monotonic_time();
    if (!g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", command, NULL}, NULL, 0, NULL, NULL, &out,
                      &err, &status, NULL))
        g_error("cannot run sh");
    return (Ran){WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), keep(out),
                 keep(err), (double)(g_get_monotonic_time() - began_us) / 1e6};
}

void write_file(const char *path, const char *text)
{
    g_mkdir_with_parents(keep(g_path_get_dirname(path)), 0777);
    unlink(path); // GLib would write over the start of it, and leave the rest
    if (!g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE,
                                  g_str_has_prefix(text, "#!") ? 0777 : 0666, NULL))
        g_error("cannot write %s", path);
}

const char *read_file(const char *path)
{
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? keep(text) : absent_text;
}

gboolean have_program(const char *name)
{
    return keep(g_find_program_in_path(name)) != NULL;
}

json_t *read_json(const char *path)
{
    return keep(json_load_file(path, JSON_REJECT_DUPLICATES, NULL));
}

json_t *at(const json_t *json, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    for (char **key = keys; *key; key++)
        json = json_is_array(json) ? json_array_get(json, strtoul(*key, NULL, 10))
                                   : json_object_get(json, *key);
    return (json_t *)json;
}

const char *text_at(const json_t *json, const char *path)
{
    return json_is_string(at(json, path)) ? json_string_value(at(json, path)) : absent_text;
}

double number_at(const json_t *json, const char *path)
{
    return json_is_number(at(json, path)) ? json_number_value(at(json, path)) : NAN;
}

json_t *find_by(const json_t *array, const char *key, const char *value)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (strcmp(text_at(json_array_get(array, i), key), value) == 0)
            return json_array_get(array, i);
    return NULL;
}

json_t *find_comparison(const json_t *workload, const char *base, const char *cell)
{
    const json_t *all = at(workload, "comparisons");
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *comparison = json_array_get(all, i);
        if (strcmp(text_at(comparison, "base"), base) == 0 &&
            strcmp(text_at(comparison, "cell"), cell) == 0)
            return comparison;
    }
    return NULL;
}
