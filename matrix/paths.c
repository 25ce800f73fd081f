#include "matrix/paths.h"

#include <string.h>

guint paths_shared_ending(const char *a, const char *b)
{
    guint names = 0;
    for (const char *x = a + strlen(a), *y = b + strlen(b); x > a && y > b && *--x == *--y;)
        names += *x != '/' && (x == a || x[-1] == '/') && (y == b || y[-1] == '/');
    return names;
}

static guint count_names(const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    guint count = 0;
    for (char **name = names; *name; name++)
        count = strspn(*name, ".") == strlen(*name) ? 0 : count + 1;
    return count;
}

gboolean paths_may_be_one(const char *a, const char *b)
{
    const guint shared = paths_shared_ending(a, b);
    return shared > 0 && shared >= MIN(count_names(a), count_names(b));
}

gboolean file_is_system_header(const char *file)
{
    return file && *file == '/' &&
           ((g_str_has_prefix(file, "/usr/") && strstr(file, "/include/")) ||
            strstr(file, "/include/c++/") || strstr(file, "/lib/gcc/") ||
            strstr(file, "/lib/clang/"));
}
