#include "cli/terminal.h"

#include "matrix/variables.h"
#include "matrix/words.h"
#include "runners/process/interrupt.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { DEFAULT_WIDTH = 100, REDRAW_US = 200000, PLAIN_LINE_US = 30000000 };
// What a suite may print in all. Its progress ends early and its failures later, which leaves the
// rest to the summary.
enum { SCREEN_LINES = 70, LAST_NOTE_LINE = 12, LAST_FAILURE_LINE = 34 };

static struct {
    char *stage;
    char *line;    // NULL while there is no progress to show
    gint64 end_us; // of the activity; 0 when there is no telling
    gboolean at_most;
    gint64 shown_us;
    gboolean is_suite;
    guint lines;      // that have stayed on stderr
    gboolean in_dots; // the last of them is not ended
} display;

static gboolean is_terminal(int descriptor)
{
    return isatty(descriptor) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static guint width_of(int descriptor)
{
    struct winsize size = {0};
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col - 1U
                                                                        : DEFAULT_WIDTH;
}

static TextStyle text_style(void)
{
    const char *no_colour = g_getenv("NO_COLOR");
    return (TextStyle){MIN(width_of(STDOUT_FILENO), DEFAULT_WIDTH),
                       is_terminal(STDOUT_FILENO) && !(no_colour && *no_colour), FALSE};
}

void terminal_print_document(const Document *document)
{
    g_autofree char *text = render_text(document, text_style());
    terminal_end_progress();
    (void)fputs(text, stdout);
    (void)fflush(stdout);
}

void terminal_print_summary(Document *document)
{
    const Screen screen = {text_style().width,
                           isatty(STDOUT_FILENO) ? width_of(STDOUT_FILENO) + 1 : 0};
    // A notice may follow it.
    if (display.is_suite)
        document_fit(document, SCREEN_LINES - 2 - MIN(display.lines, LAST_FAILURE_LINE + 4),
                     &screen);
    display.is_suite = FALSE; // the searches of --why have a screen of their own
    terminal_print_document(document);
}

static char *printable(const char *text)
{
    char *clean = g_utf8_make_valid(text, -1);
    // A message goes on in indented lines where it quotes a program's output.
    for (char *c = clean; *c; c++)
        if (g_ascii_iscntrl(*c) && !g_str_has_prefix(c, "\n  "))
            *c = ' ';
    return clean;
}

void terminal_print_as(const Document *document, const char *format, const char *title)
{
    const gboolean is_html = strcmp(format, "html") == 0;
    if (!is_html && strcmp(format, "md") != 0) {
        terminal_print_document(document);
        return;
    }
    g_autofree char *text = is_html ? render_html(document, title) : render_markdown(document);
    (void)fputs(text, stdout);
}

static void wipe(void)
{
    if (display.line && is_terminal(STDERR_FILENO))
        (void)fputs("\r\033[K", stderr);
    if (display.in_dots)
        (void)fputc('\n', stderr);
    display.in_dots = FALSE;
}

void terminal_print_line(const char *prefix, const char *text)
{
    g_autofree char *masked = variables_mask(text, NULL); // it may quote a command or its output
    g_autofree char *clean = printable(masked);
    wipe();
    (void)fprintf(stderr, "%s%s\n", prefix, clean);
    display.lines++;
    for (const char *c = clean; *c; c++)
        display.lines += *c == '\n';
    if (is_terminal(STDERR_FILENO))
        display.lines += strlen(clean) / width_of(STDERR_FILENO);
}

// Whether this is the first time that the command has `text` to say.
static gboolean is_first(const char *text)
{
    static GHashTable *said;
    if (!said)
        said = word_table_new(NULL);
    return g_hash_table_add(said, g_strdup(text));
}

void terminal_notice(const char *text)
{
    if (is_first(text))
        terminal_print_line("optmatrix: ", text);
}

static void print_log_line(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                           const char *message, gpointer data G_GNUC_UNUSED)
{
    const guint lines = display.lines;
    terminal_print_line("+ ", message);
    display.lines = lines;
}

void terminal_show_log(void)
{
    g_log_set_handler(G_LOG_DOMAIN, G_LOG_LEVEL_DEBUG, print_log_line, NULL);
}

// In a suite it is one line, even where it quotes a program.
static void print_progress(const char *text)
{
    enum { LONGEST = 400 };
    g_autofree char *line = variables_mask_start(text, LONGEST);
    terminal_print_line("", display.is_suite ? g_strdelimit(line, "\n", ' ') : text);
}

static gboolean has_room_until(guint line)
{
    return !display.is_suite || display.lines < line;
}

static void on_note(void *data G_GNUC_UNUSED, const char *line)
{
    if (has_room_until(LAST_NOTE_LINE))
        print_progress(line);
}

// A suite tells the first failure of each workload.
static void show_failure(const ProgressEvent *event)
{
    g_autofree char *line = g_strconcat(event->workload, ": ", event->state, NULL);
    g_autofree char *key = g_strconcat("failure of ", event->workload, NULL);
    if (display.is_suite && !is_first(key))
        return;
    if (has_room_until(LAST_FAILURE_LINE))
        print_progress(line);
    else if (is_first("more failures"))
        print_progress("more workloads have failed; the summary counts them");
}

// Once a log has had its lines, dots keep a CI job from being taken for hung.
static void show_in_log(const char *line)
{
    if (has_room_until(LAST_NOTE_LINE)) {
        print_progress(line);
        return;
    }
    (void)fputc('.', stderr);
    display.lines += !display.in_dots;
    display.in_dots = TRUE;
}

static void show(void)
{
    display.shown_us = g_get_monotonic_time();
    g_autoptr(GString) line = g_string_new(display.line);
    const double left = ceil((double)(display.end_us - display.shown_us) / 1e6);
    const char *bound = display.at_most ? "at most" : "about";
    if (left >= 120)
        g_string_append_printf(line, ", %s %.0f min left", bound, ceil(left / 60));
    else if (left > 0)
        g_string_append_printf(line, ", %s %.0f s left", bound, left);
    if (!is_terminal(STDERR_FILENO)) {
        show_in_log(line->str);
        return;
    }
    if (display.stage)
        g_string_prepend(g_string_prepend(line, "; "), display.stage);
    g_autofree char *clean = g_strdelimit(printable(line->str), "\n", ' ');
    g_autofree char *fitted =
        g_utf8_substring(clean, 0, MIN(g_utf8_strlen(clean, -1), (glong)width_of(STDERR_FILENO)));
    (void)fprintf(stderr, "\r%s\033[K", fitted);
}

static void on_tick(void *data G_GNUC_UNUSED)
{
    const gint64 pause_us = is_terminal(STDERR_FILENO) ? REDRAW_US : PLAIN_LINE_US;
    if (display.line && g_get_monotonic_time() - display.shown_us >= pause_us)
        show();
}

static void on_update(void *data, const ProgressEvent *event)
{
    if (!event->activity) {
        show_failure(event);
        return;
    }
    g_free(display.line);
    display.line = event->workload ? g_strdup_printf("%s: %s: %s", event->workload, event->activity,
                                                     event->state)
                                   : g_strdup_printf("%s: %s", event->activity, event->state);
    const double left = fmin(event->seconds_left, interrupt_seconds_left());
    display.end_us =
        isfinite(event->seconds_left) ? g_get_monotonic_time() + (gint64)(left * 1e6) : 0;
    display.at_most = event->at_most;
    // Elsewhere than on a terminal, a stage's own line stands for its activities.
    if (is_first(event->activity) && (!display.stage || is_terminal(STDERR_FILENO)))
        show();
    else
        on_tick(data);
}

const Progress *terminal_progress(void)
{
    static const Progress progress = {on_update, on_tick, on_note, NULL};
    return &progress;
}

void terminal_begin_stage(char *text)
{
    g_free(display.stage);
    display.stage = text;
    if (is_terminal(STDERR_FILENO) || !is_first(text))
        return;
    terminal_print_line("", text);
    display.shown_us = g_get_monotonic_time();
}

void terminal_end_progress(void)
{
    wipe();
    g_clear_pointer(&display.line, g_free);
}

void terminal_begin_suite(void)
{
    display.is_suite = TRUE;
}
