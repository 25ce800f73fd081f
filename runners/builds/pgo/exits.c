// A process writes its counts only as it exits. One that ends in _exit() or is killed leaves no
// trace, and its code then looks as if training had never reached it. So a few uninstrumented lines
// are linked into the program that trains, to note how each of its processes ends.
#include "runners/builds/pgo/pgo.h"

#include "matrix/words.h"
#include "runners/binary/identity.h"
#include "runners/builds/inputs/sources.h"
#include "runners/builds/program.h"
#include "runners/builds/project/products.h"
#include "runners/builds/script.h"
#include "runners/builds/served_run.h"
#include "runners/process/folder.h"

// A helper that does next to nothing loses next to nothing.
static const double LEAST_LOST_SHARE = 0.05, LEAST_LOST_SECONDS = 0.002;

typedef enum { STARTED, EXITED, LEFT_ABRUPTLY } Event;

typedef struct {
    gint32 event, pid;
    double cpu_seconds;
} Note;

static const char noting_source[] =
    "#include <fcntl.h>\n#include <pthread.h>\n#include <stdlib.h>\n#include <string.h>\n"
    "#include <time.h>\n#include <unistd.h>\n"
    "static char path[4096];\n"
    "static int exited;\n"
    "static void note(int event) {\n"
    "    struct timespec cpu;\n"
    "    struct { int event, pid; double cpu_seconds; } note;\n"
    "    int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);\n"
    "    if (file < 0) return;\n"
    "    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);\n"
    "    note.event = event, note.pid = getpid(), note.cpu_seconds = cpu.tv_sec + cpu.tv_nsec / "
    "1e9;\n"
    "    (void)!write(file, &note, sizeof note);\n"
    "    close(file);\n"
    "}\n"
    "static void start(void) { note(0); }\n"
    "__attribute__((constructor)) static void load(void) {\n"
    "    if (getenv(\"OPTMATRIX_EXITS\")) strncpy(path, getenv(\"OPTMATRIX_EXITS\"), 4095);\n"
    "    pthread_atfork(0, 0, start);\n"
    "    start();\n"
    "}\n"
    "__attribute__((weak, visibility(\"hidden\"))) void optmatrix_counted(void) { exited = 1; "
    "note(1); }\n"
    "__attribute__((destructor)) static void unload(void) { optmatrix_counted(); }\n"
    "void __real__exit(int);\n"
    "__attribute__((weak, visibility(\"hidden\"))) void __wrap__exit(int status) {\n"
    "    if (!exited) note(2);\n"
    "    __real__exit(status);\n"
    "}\n"
    "__attribute__((weak, visibility(\"hidden\"))) void __wrap__Exit(int status) {\n"
    "    __wrap__exit(status);\n"
    "}\n";

// A server that does not handle SIGTERM dies of it without writing its counts. So its instrumented
// build, and no other, gets this handler. A handler of the server's own replaces it.
//
// It calls what the compiler's runtime would at exit, and not exit() itself, whose destructors may
// wait for threads that are still there. That call is unsafe in a handler that has interrupted
// malloc; but the server is idle by then, and one that hangs is killed and fails its cell.
//
// Each shared library has its own counts and its own copy of this. The copies know each other's
// handlers by their mask, and call them in turn.
static const char sigterm_source[] =
    "#include <signal.h>\n#include <unistd.h>\n"
    "#define OWN __attribute__((weak, visibility(\"hidden\")))\n"
    "OWN void __gcov_exit(void), optmatrix_counted(void);\n"
    "OWN int __llvm_profile_dump(void);\n"
    "static struct sigaction before;\n"
    "static int begun;\n"
    "static void write_counts(int number) {\n"
    "    if (__sync_fetch_and_add(&begun, 1)) return;\n"
    "    if (__gcov_exit) __gcov_exit();\n"
    "    if (__llvm_profile_dump) __llvm_profile_dump();\n"
    "    if (optmatrix_counted) optmatrix_counted();\n"
    "    if (before.sa_handler != SIG_DFL) before.sa_handler(number);\n"
    "    signal(number, SIG_DFL);\n"
    "    raise(number);\n"
    "}\n"
    "__attribute__((constructor)) static void load(void) {\n"
    "    static struct sigaction own;\n"
    "    own.sa_handler = write_counts;\n"
    "    sigaddset(&own.sa_mask, SIGURG);\n"
    "    sigaction(SIGTERM, 0, &before);\n"
    "    if (before.sa_handler == SIG_DFL ||\n"
    "        (sigismember(&before.sa_mask, SIGURG) && !sigismember(&before.sa_mask, SIGHUP)))\n"
    "        sigaction(SIGTERM, &own, 0);\n"
    "}\n"
    "__attribute__((destructor)) static void unload(void) {\n"
    "    struct sigaction now;\n"
    "    sigaction(SIGTERM, 0, &now);\n"
    "    if (now.sa_handler == write_counts) sigaction(SIGTERM, &before, 0);\n"
    "}\n";

static void add_sigterm_handler(Build *build)
{
    g_free(program_add_helper(build, "=sigterm", sigterm_source));
    // Scripts need it too, and a reproducer may be on a machine with other compilers.
    BuildPhase *phase = build->phases->pdata[build->phases->len - 1];
    BuildStep *step = phase->steps->pdata[0];
    phase->only_proves = FALSE;
    g_autofree char *compiler =
        build->for_script ? g_strdup("cc") : words_join(WORDS(build->toolchain->query));
    g_autofree char *rest =
        script_words(build, WORDS(step->argv + g_strv_length(build->toolchain->query)));
    step->script = g_strdup_printf("cat >\"$B/=sigterm.c\" <<'EOF'\n%sEOF\n%s %s", sigterm_source,
                                   compiler, rest);
}

void exits_add(Build *build)
{
    g_free(program_add_helper(build, "=exits", noting_source));
    if (build->recipe->workload->serve)
        add_sigterm_handler(build);
}

void exits_add_to_link(const Build *build, BuildStep *step)
{
    // To the driver it would be a source, after a project's -x.
    g_autofree char *object = build_path(build, "=exits.o");
    words_add(&step->tracking_argv, "-Xlinker", object, "-Wl,--wrap=_exit,--wrap=_Exit", NULL);
    g_autofree char *handler = build_path(build, "=sigterm.o");
    if (build->recipe->workload->serve)
        words_add(&step->argv, "-Xlinker", handler, NULL);
}

static char *notes_path(const Build *build, guint index)
{
    return g_strdup_printf("%s/=exits-%u", build->folder, index);
}

void exits_add_to_training(const Build *build, BuildStep *step, guint index)
{
    g_autofree char *path = notes_path(build, index);
    words_take(&step->tracking_environment, g_strconcat("OPTMATRIX_EXITS=", path, NULL));
}

typedef struct {
    double seconds[LEFT_ABRUPTLY + 1]; // of the processes whose last note is that event
    gboolean any_vanished;
} Tally;

static Tally tally_notes(const char *path)
{
    g_autoptr(GString) bytes = file_read_bytes(path);
    const Note *notes = (const Note *)(void *)bytes->str;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Tally tally = {0};
    for (gsize i = bytes->len / sizeof *notes; i-- > 0;)
        if ((guint)notes[i].event <= LEFT_ABRUPTLY &&
            g_hash_table_add(seen, GINT_TO_POINTER(notes[i].pid))) {
            tally.seconds[notes[i].event] += notes[i].cpu_seconds;
            tally.any_vanished |= notes[i].event == STARTED;
        }
    return tally;
}

char *exits_check(const Build *build, const BuildStep *step, guint index)
{
    g_autofree char *path = notes_path(build, index);
    g_autofree char *program = products_program(build);
    const Tally tally = tally_notes(path);
    const double abrupt = tally.seconds[LEFT_ABRUPTLY], counted = tally.seconds[EXITED];
    const double all = step->served_result ? served_run_result(step->served_result).cpu_seconds
                                           : step->cpu_seconds;
    // One that vanished may as well have become another program.
    const double killed = tally.any_vanished && !identity_starts_programs(program)
                              ? MAX(all - counted - abrupt, 0)
                              : 0;
    const double lost = abrupt + killed;
    if (lost < LEAST_LOST_SECONDS || lost < LEAST_LOST_SHARE * (lost + counted) ||
        sources_mention(build, "__gcov_(dump|flush)|__llvm_profile_(write_file|dump)"))
        return NULL;
    return g_strdup_printf(
        "the training run (%s) lost the counts of %.0f%% of its CPU time, in a process that %s; "
        "every process must end through exit() or main",
        step->typed, 100 * lost / (lost + counted),
        abrupt >= killed ? "ended in _exit()" : "was killed");
}
