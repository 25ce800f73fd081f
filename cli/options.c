// GLib's parser cannot take -j4, two values or an optional one, and suggests nothing.
#include "cli/options.h"

#include "cli/commands.h"
#include "cli/terminal.h"
#include "matrix/each.h"
#include "matrix/embedded.h"
#include "matrix/words.h"
#include "runners/process/interrupt.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *command;
    GArray *options; // Option
    char **next;     // the first argument that has not been read
    guint count;     // of all the arguments
} Parser;

// Not exit(), since a leak checker would count all that the callers have yet to free.
G_NORETURN static void quit(ExitCode code)
{
    _exit(fflush(stdout) == 0 ? (int)code : EXIT_CANNOT_GO_ON);
}

void options_refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    terminal_print_line("optmatrix: ", message);
    quit(EXIT_BAD_INPUT);
}

// Makes the list if it is NULL, with room for every argument.
static void append(const Parser *parser, char ***list, char *word)
{
    static GSList *lists; // so that a leak checker knows that they are meant to stay
    if (!*list)
        lists = g_slist_prepend(lists, *list = g_new0(char *, parser->count + 1));
    (*list)[g_strv_length(*list)] = word;
}

// `typed` may have "=VALUE" after it.
static const Option *find_name(const Parser *parser, const char *typed)
{
    g_autofree char *name = g_strndup(typed, strcspn(typed, "="));
    array_for_each (const Option, option, parser->options)
        if (strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

static const Option *find_letter(const Parser *parser, char letter)
{
    array_for_each (const Option, option, parser->options)
        if (letter && option->letter == letter)
            return option;
    return NULL;
}

G_NORETURN static void refuse_unknown(const Parser *parser, const char *typed)
{
    g_auto(GStrv) names = g_new0(char *, 1);
    array_for_each (const Option, option, parser->options)
        words_append(&names, option->name);
    const char *bare = typed + strspn(typed, "-");
    g_autofree char *name = g_strndup(bare, strcspn(bare, "="));
    const char *nearest = word_nearest(name, WORDS(names));
    if (nearest)
        options_refuse("unknown option %s; did you mean --%s?", typed, nearest);
    const gboolean may_be_flag = typed[1] != '-' && strcmp(parser->command, "compare") == 0;
    options_refuse("unknown option %s; %ssee 'optmatrix %s --help'", typed,
                   may_be_flag ? "a variant goes in quotes, as in 'gcc -O2'; " : "",
                   parser->command);
}

// `value` is what was joined to the option, or NULL.
static void take(Parser *parser, const Option *option, char *value)
{
    if (option->flag) {
        *option->flag = TRUE;
        return;
    }
    if (!value)
        value = option->is_optional ? "" : *parser->next++;
    if (!value)
        options_refuse("Missing argument for --%s", option->name);
    if (option->list)
        append(parser, option->list, value);
    else
        *option->text = value;
    if (option->choices && !g_strv_contains(option->choices, value))
        options_refuse("unknown %s '%s'; %s", option->name, value,
                       word_suggest(value, option->choices));
    if (option->second && (!*parser->next || **parser->next == '-'))
        options_refuse("--%s takes two values: --%s %s", option->name, option->name, option->value);
    if (option->second)
        *option->second = *parser->next++;
}

static void take_long(Parser *parser, char *word)
{
    const Option *option = find_name(parser, word + strlen("--"));
    char *equals = strchr(word, '=');
    if (!option || (equals && option->flag))
        refuse_unknown(parser, word);
    take(parser, option, equals ? equals + 1 : NULL);
}

// Flags may share a dash, and the rest of the word is the value of one that takes a value.
static void take_short(Parser *parser, char *word)
{
    // Else -out would name the folder "ut".
    if (!word[1] || find_name(parser, word + 1))
        refuse_unknown(parser, word);
    for (char *rest = word + 1; *rest;) {
        const Option *option = find_letter(parser, *rest++);
        if (!option)
            refuse_unknown(parser, word);
        take(parser, option, *rest ? rest + (*rest == '=') : NULL);
        if (!option->flag)
            break;
    }
}

static void print_help(const Parser *parser, const Usage *usage)
{
    const char *text = embedded_part("cli/help.txt", parser->command);
    const char *examples = strstr(text, "Examples:");
    printf("%.*s%sOptions:\n", (int)(examples - text), text, usage->note ? usage->note : "");
    array_for_each (const Option, option, parser->options) {
        g_autoptr(GString) typed = g_string_new(NULL);
        if (option->letter)
            g_string_printf(typed, "-%c, ", option->letter);
        g_string_append_printf(typed, "--%s", option->name);
        if (option->value)
            g_string_append_printf(typed, option->is_optional ? "[=%s]" : " %s", option->value);
        if (option->help)
            printf("  %-22s %s\n", typed->str, option->help);
    }
    printf("\n%s", examples);
}

char **options_parse(const Usage *usage, const Option *shared, char **arguments)
{
    gboolean verbose = FALSE, help = FALSE;
    const Option common[] = {
        {"verbose", NULL, "Log each command and each decision to stderr", .flag = &verbose,
         .letter = 'v'},
        {"help", NULL, "Show this", .flag = &help, .letter = 'h'},
        {0},
    };
    const Option *const tables[] = {usage->options, shared, common};
    g_autoptr(GArray) options = g_array_new(FALSE, FALSE, sizeof(Option));
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const Option *option = tables[i]; option && option->name; option++) {
            g_array_append_vals(options, option, 1);
            if (option->choices)
                *option->text = option->choices[0];
        }

    Parser parser = {arguments[0], options, arguments + 1, g_strv_length(arguments)};
    char **operands = NULL;
    append(&parser, &operands, NULL);
    while (*parser.next && !help) {
        char *word = *parser.next++;
        if (strcmp(word, "--") == 0)
            break;
        if (*word != '-')
            append(&parser, &operands, word);
        else if (word[1] == '-')
            take_long(&parser, word);
        else
            take_short(&parser, word);
    }
    if (help) {
        print_help(&parser, usage);
        quit(EXIT_DONE);
    }
    if (usage->after_dashes)
        *usage->after_dashes = parser.next;
    while (*parser.next && !usage->after_dashes)
        append(&parser, &operands, *parser.next++);

    if (*operands && usage->most == 0)
        options_refuse("%s takes no operand, so not '%s'", parser.command, *operands);
    if (g_strv_length(operands) < usage->least || g_strv_length(operands) > usage->most)
        options_refuse("give %s; see 'optmatrix %s --help'", usage->wanted, parser.command);
    if (verbose)
        terminal_show_log();
    return operands;
}

void options_start_time_limit(const char *typed)
{
    if (!typed)
        return;
    char *end = NULL;
    const double seconds = g_ascii_strtod(typed, &end);
    if (*end || !isfinite(seconds) || seconds <= 0)
        options_refuse("--time-limit must be a number of seconds above 0, not '%s'", typed);
    interrupt_limit_time(seconds);
}
