#include "runners/process/write_guard.h"

#include "runners/process/folder.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

// Before the first, Landlock forbids every rename between two folders.
enum { VERSION_WITH_RENAME = 2, VERSION_WITH_TRUNCATE = 3 };
enum { ACCESS_TRUNCATE = 1 << 14, FILE_ACCESS = LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE };

// A link gets nothing, since it may lead into the guarded folder.
static void grant(int guard, const char *path, guint64 access)
{
    g_auto(Descriptor) file = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (fstat(file, &status) != 0 || S_ISLNK(status.st_mode))
        return;
    const struct landlock_path_beneath_attr rule = {
        S_ISDIR(status.st_mode) ? access : access & FILE_ACCESS, file};
    syscall(SYS_landlock_add_rule, guard, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

int write_guard_new(const char *folder, const char *writable)
{
    const long version =
        syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    g_autofree char *path = realpath(folder, NULL);
    if (version < VERSION_WITH_RENAME || !path)
        return -1;
    const guint64 access = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                           LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |
                           LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SYM |
                           LANDLOCK_ACCESS_FS_REFER |
                           (version >= VERSION_WITH_TRUNCATE ? ACCESS_TRUNCATE : 0);
    const struct landlock_ruleset_attr rules = {.handled_access_fs = access};
    const int guard = (int)syscall(SYS_landlock_create_ruleset, &rules, sizeof rules, 0);
    grant(guard, writable, access);
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        entries_for_each (name, *path ? path : "/", "") {
            g_autofree char *sibling = g_strconcat(path, "/", name, NULL);
            if (strcmp(name, slash + 1) != 0)
                grant(guard, sibling, access);
        }
    }
    return guard;
}

void write_guard_enter(int guard)
{
    if (guard >= 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
        syscall(SYS_landlock_restrict_self, guard, 0);
}
