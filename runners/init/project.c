// The build systems that `init` knows.
#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/init/guess.h"
#include "runners/process/folder.h"

#include <string.h>

// `folder` is that of the build file with the `text`.
typedef void (*Reader)(GPtrArray *programs, const char *folder, const char *text);

static void read_tree(GPtrArray *programs, const char *file_name, Reader reader)
{
    g_autofree char *ending = g_strconcat("/", file_name, NULL);
    g_autoptr(GPtrArray) files = folder_list_files(".");
    // Of programs that promise the same, the first wins; so those at the top come first.
    g_ptr_array_insert(files, 0, g_strconcat(".", ending, NULL));
    pointers_for_each (const char, file, files) {
        g_autofree char *folder = g_path_get_dirname(file);
        g_autofree char *text = g_str_has_suffix(file, ending) ? build_file_read(file) : NULL;
        if (text)
            reader(programs, folder, text);
    }
}

static void read_meson(GPtrArray *programs, const char *folder, const char *text)
{
    g_autofree char *top = build_file_read("meson.build");
    g_autofree char *project = pattern_capture("\\bproject\\s*\\(\\s*'([^']+)'", top);
    matches_for_each (
        match, "\\bexecutable\\s*\\(\\s*(?:'([^']+)'|meson\\.project_name\\(\\))\\s*,", text) {
        const char *name = match[1];
        g_autofree char *exe = g_build_filename("om-build", folder, *name ? name : project, NULL);
        programs_add(programs, exe, NULL, TRUE);
    }
}

static void programs_of_meson(GPtrArray *programs, const char *file_name)
{
    read_tree(programs, file_name, read_meson);
}

static void read_automake(GPtrArray *programs, const char *folder, const char *text)
{
    matches_for_each (match, "^(?:s?bin|noinst)_PROGRAMS\\s*\\+?=(.*)", text) {
        parts_for_each (name, match[1], " \t") {
            g_autofree char *exe = g_build_filename(folder, name, NULL);
            programs_add(programs, exe, NULL, TRUE);
        }
    }
}

static void programs_of_autotools(GPtrArray *programs, const char *file_name G_GNUC_UNUSED)
{
    read_tree(programs, "Makefile.am", read_automake);
    if (programs->len)
        return;
    programs_of_make(programs, "Makefile.in");
    // The others' commands would lack the configuring.
    while (programs->len && !((const Program *)programs->pdata[programs->len - 1])->by_default)
        g_ptr_array_remove_index(programs, programs->len - 1);
}

// Each build starts from nothing, since objects that the user left would have the wrong flags.
// Generators come first, since they leave a Makefile behind.
static const struct {
    const char *marker, *system, *build, *option;
    void (*list_programs)(GPtrArray *programs, const char *marker);
} systems[] = {
    {"CMakeLists.txt", "CMake", CMAKE_CONFIGURE " {options} && cmake --build om-build",
     "-DBUILD_SHARED_LIBS=ON", programs_of_cmake},
    {"meson.build", "Meson",
     "meson setup --buildtype=plain {options} om-build && meson compile -C om-build",
     "-Ddefault_library=static", programs_of_meson},
    {"configure", "autotools", "./configure {options} && make clean && make", "--disable-shared",
     programs_of_autotools},
    {"configure.ac", "autotools", "autoreconf -i && ./configure {options} && make",
     "--disable-shared", programs_of_autotools},
    {"GNUmakefile", "Make", "make -B {options}", "NAME=VALUE", programs_of_make},
    {"makefile", "Make", "make -B {options}", "NAME=VALUE", programs_of_make},
    {"Makefile", "Make", "make -B {options}", "NAME=VALUE", programs_of_make},
};

gboolean guess_project(Guess *guess)
{
    gsize i = 0;
    while (!g_file_test(systems[i].marker, G_FILE_TEST_IS_REGULAR))
        if (++i == G_N_ELEMENTS(systems))
            return FALSE;
    guess->system = systems[i].system;
    guess->build = systems[i].build;
    guess->option = systems[i].option;
    systems[i].list_programs(guess->programs, systems[i].marker);
    pointers_for_each (Program, program, guess->programs) {
        g_autofree char *name = bare_name(program->path);
        const gboolean is_only_benchmark =
            guess->programs->len == 1 && promise_of(program->path) == PROMISE_BENCHMARK;
        program->is_google_benchmark |=
            guess->benchmarks &&
            (is_only_benchmark || g_strv_contains(WORDS(guess->benchmarks), name));
    }
    programs_sort(guess->programs);
    return TRUE;
}
