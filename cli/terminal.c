#include "cli/terminal.h"

#include "matrix/error.h"
#include "matrix/variables.h"
#include "matrix/words.h"
#include "runners/process/interrupt.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { DEFAULT_WIDTH = 100, REDRAW_US = 200000, PLAIN_LINE_US = 10000000 };

typedef struct {
    Progress progress;
    gboolean live;
    char *activity, *state;
    double seconds_left;
    gboolean at_most;
    gint64 updated_us, shown_us;
} Display;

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

void terminal_print_document(const Document *document)
{
    const char *no_colour = g_getenv("NO_COLOR");
    const TextStyle style = {MIN(width_of(STDOUT_FILENO), DEFAULT_WIDTH),
                             is_terminal(STDOUT_FILENO) && !(no_colour && *no_colour), FALSE};
    g_autofree char *text = render_text(document, style);
    (void)fputs(text, stdout);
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
    g_autofree char *text = strcmp(format, "md") == 0     ? render_markdown(document)
                            : strcmp(format, "html") == 0 ? render_html(document, title)
                                                          : NULL;
    if (text)
        (void)fputs(text, stdout);
    else
        terminal_print_document(document);
}

gboolean terminal_check_format(const char *format, const char *const *known, GError **error)
{
    g_autofree char *advice = word_suggest(format, known);
    return g_strv_contains(known, format) ||
           fail_input(error, "unknown format '%s'; %s", format, advice);
}

void terminal_print_line(const char *prefix, const char *text)
{
    g_autofree char *masked = variables_mask(text, NULL); // it may quote a command or its output
    g_autofree char *clean = printable(masked);
    (void)fprintf(stderr, "%s%s\n", prefix, clean);
}

void terminal_notice(const char *text)
{
    static GHashTable *said;
    if (!said)
        said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (g_hash_table_add(said, g_strdup(text)))
        terminal_print_line(is_terminal(STDERR_FILENO) ? "\r\033[Koptmatrix: " : "optmatrix: ",
                            text);
}

static void print_log_line(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                           const char *message, gpointer data G_GNUC_UNUSED)
{
    terminal_print_line(is_terminal(STDERR_FILENO) ? "\r\033[K+ " : "+ ", message);
}

void terminal_show_log(void)
{
    g_log_set_handler(G_LOG_DOMAIN, G_LOG_LEVEL_DEBUG, print_log_line, NULL);
}

static void wipe(const Display *display)
{
    if (display->live)
        (void)fputs("\r\033[K", stderr);
}

static void show(Display *display)
{
    display->shown_us = g_get_monotonic_time();
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s: %s", display->activity, display->state);
    const double left =
        ceil(display->seconds_left - (double)(display->shown_us - display->updated_us) / 1e6);
    if (left > 0)
        g_string_append_printf(line, ", %s %.0f %s left", display->at_most ? "at most" : "about",
                               left < 120 ? left : ceil(left / 60), left < 120 ? "s" : "min");
    if (!display->live) {
        terminal_print_line("", line->str);
        return;
    }
    g_autofree char *clean = printable(line->str);
    g_autofree char *fitted =
        g_utf8_substring(clean, 0, MIN(g_utf8_strlen(clean, -1), (glong)width_of(STDERR_FILENO)));
    (void)fprintf(stderr, "\r%s\033[K", fitted);
}

static void on_tick(void *data)
{
    Display *display = data;
    if (display->live && display->activity &&
        g_get_monotonic_time() - display->shown_us >= REDRAW_US)
        show(display);
}

static void on_update(void *data, const ProgressEvent *event)
{
    Display *display = data;
    char *activity = g_strconcat(event->workload ? event->workload : "",
                                 event->workload ? ": " : "", event->activity, NULL);
    const gboolean is_new = g_strcmp0(activity, display->activity) != 0;
    g_free(display->activity);
    g_free(display->state);
    display->activity = activity;
    display->state = g_strdup(event->state);
    display->seconds_left =
        isnan(event->seconds_left) ? NAN : fmin(event->seconds_left, interrupt_seconds_left());
    display->at_most = event->at_most;
    display->updated_us = g_get_monotonic_time();
    if (is_new ||
        display->updated_us - display->shown_us >= (display->live ? REDRAW_US : PLAIN_LINE_US))
        show(display);
}

static void on_note(void *data, const char *line)
{
    wipe(data);
    terminal_print_line("", line);
}

Progress *terminal_progress_new(void)
{
    Display *display = g_new0(Display, 1);
    display->progress = (Progress){on_update, on_tick, on_note, display};
    display->live = is_terminal(STDERR_FILENO);
    return &display->progress;
}

void terminal_progress_free(Progress *progress)
{
    Display *display = progress->data;
    wipe(display);
    g_free(display->activity);
    g_free(display->state);
    g_free(display);
}
