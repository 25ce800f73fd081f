#include "cli/commands.h"

#include "cli/options.h"
#include "matrix/error.h"
#include "runners/builds/project/project.h"
#include "runners/builds/project/tree.h"

ExitCode command_copy_project(char **arguments, GError **error)
{
    const Usage usage = {
        "DIR EXE FOLDER",
        "Readies FOLDER for one build of the project in DIR, which makes EXE: a clean copy in\n"
        "FOLDER/tree, and the scripts that stand in for its compilers. The commands that\n"
        "'plan' and a report print for a project begin with it.",
        "Examples:\n"
        "  B=$(mktemp -d); optmatrix copy-project ~/lua src/lua \"$B\"\n",
        NULL, NULL};
    g_auto(GStrv) operands = options_parse(&usage, arguments, error);
    if (!operands)
        return EXIT_BAD_INPUT;
    if (g_strv_length(operands) != 3 || !g_file_test(operands[0], G_FILE_TEST_IS_DIR)) {
        fail_input(error, "give a project's folder, its program and a folder to fill; see "
                          "'optmatrix copy-project --help'");
        return EXIT_BAD_INPUT;
    }
    g_autofree char *dir = g_canonicalize_filename(operands[0], NULL);
    g_autofree char *folder = g_canonicalize_filename(operands[2], NULL);
    g_autofree char *tree = g_build_filename(folder, "tree", NULL);
    g_autofree char *foreign = project_find_foreign(folder);
    if (foreign) {
        fail_input(error, "%s is no copy of optmatrix's, and would be overwritten", foreign);
        return EXIT_BAD_INPUT;
    }
    return tree_copy_with_git(dir, operands[1], tree, error) &&
                   project_write_wrappers(folder, error)
               ? EXIT_DONE
               : EXIT_CANNOT_GO_ON;
}
