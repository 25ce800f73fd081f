#include "runners/process/read_watch.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/owner.h"

#include <errno.h>
#include <sys/inotify.h>
#include <unistd.h>

struct ReadWatch {
    int inotify;
    GArray *watches; // int: one for each path
};

// A program that maps a file, or runs it, causes only the second event.
ReadWatch *read_watch_start(const GPtrArray *paths, GError **error)
{
    const guint32 events = IN_ACCESS | IN_CLOSE_NOWRITE | IN_ONESHOT;
    g_autoptr(ReadWatch) watch =
        NEW(ReadWatch, inotify_init1(IN_CLOEXEC), g_array_new(FALSE, FALSE, sizeof(int)));
    pointers_for_each (const char, path, paths) {
        const int added = inotify_add_watch(watch->inotify, path, events);
        if (added < 0) {
            fail_input(error,
                       "it cannot be seen whether %s is read (%s); see the limits in "
                       "/proc/sys/fs/inotify",
                       path, g_strerror(errno));
            return NULL;
        }
        g_array_append_val(watch->watches, added);
    }
    return g_steal_pointer(&watch);
}

// Its first event has removed the watch. So no event need be read, and a full queue loses nothing.
gboolean read_watch_take(const ReadWatch *watch, guint index)
{
    return inotify_rm_watch(watch->inotify, g_array_index(watch->watches, int, index)) != 0;
}

void read_watch_free(ReadWatch *watch)
{
    close(watch->inotify);
    g_array_unref(watch->watches);
    g_free(watch);
}
