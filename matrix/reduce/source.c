#include "matrix/reduce/source.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

#include <string.h>

#define STEERING_MACROS                                                                            \
    "_*_SOURCE _FILE_OFFSET_BITS _TIME_BITS _GLIBCXX_* _LIBCPP_* __STDC_WANT_* NDEBUG"

typedef struct {
    char *file;
    long line;
    int depth, system_depth; // of #include; and of the system header that it is within, or 0
    char *include;           // the last such directive
} Position;

SourceText *source_new(gboolean expands_all)
{
    return NEW(SourceText, .expands_all = expands_all, .body = g_string_new(NULL),
               .seen = word_table_new(NULL));
}

static void add_once(char ***list, const char *word)
{
    if (word && !(*list && g_strv_contains(WORDS(*list), word)))
        words_append(list, word);
}

// `# 12 "file" 1 3`, where 1 enters the file, 2 returns to it, and 3 says that it is the system's.
static void follow_marker(SourceText *source, Position *position, const char *marker)
{
    const char *name = strchr(marker, '"'), *flags = strrchr(marker, '"');
    if (name == flags)
        return;
    position->line = strtol(marker + 1, NULL, 10);
    g_free(position->file);
    position->file = g_strndup(name + 1, (gsize)(flags - name - 1));
    if (!strchr(flags, '3') && *position->file != '<')
        add_once(&source->files, position->file);
    if (strchr(flags, '2') && position->depth-- == position->system_depth)
        position->system_depth = 0;
    if (!strchr(flags, '1'))
        return;
    position->depth++;
    if (strchr(flags, '3') && !position->system_depth && !source->expands_all) {
        position->system_depth = position->depth;
        add_once(&source->headers, position->include);
    }
}

static void read_directive(SourceText *source, Position *position, const char *line)
{
    if (g_str_has_prefix(line, "#include")) {
        g_free(position->include);
        position->include = pattern_capture("^(#include\\s*(?:<.*?>|\".*?\"))", line);
    } else if (g_str_has_prefix(line, "#define ") && !source->expands_all &&
               g_strcmp0(position->file, "<built-in>") != 0) {
        const char *start = line + strlen("#define ");
        g_autofree char *name = g_strndup(start, strcspn(start, " ("));
        if (globs_match(STEERING_MACROS, name))
            add_once(&source->headers, line);
    }
}

void source_add_unit(SourceText *source, const char *preprocessed)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    Position position = {.file = g_strdup("")};
    parts_for_each (each, preprocessed, "\n") {
        const char *line = g_strchomp(each);
        if (g_str_has_prefix(line, "# ")) {
            follow_marker(source, &position, line);
            continue;
        }
        position.line++;
        if (*line == '#' && !g_str_has_prefix(line, "#pragma")) {
            if (!position.system_depth)
                read_directive(source, &position, line);
            continue;
        }
        if (!*line || position.system_depth)
            continue;
        g_autofree char *base = g_path_get_basename(position.file);
        char *place = g_strdup_printf("%s:%ld:%s", base, position.line, line);
        if (position.depth == 0 || !g_hash_table_contains(source->seen, place))
            g_string_append_printf(source->body, "%s\n", line);
        g_ptr_array_add(places, place);
    }
    pointers_for_each (char, place, places)
        g_hash_table_add(source->seen, place);
    g_free(position.file);
    g_free(position.include);
}

char *source_of_either(const char *fast, const char *slow, const char *macro)
{
    // The whole lines that both begin with, and that both end with.
    const int lengths[] = {(int)strlen(fast), (int)strlen(slow)};
    int head = 0, tail = 0;
    for (int i = 0; fast[i] && fast[i] == slow[i]; i++)
        head = fast[i] == '\n' ? i + 1 : head;
    for (int i = 1; i <= MIN(lengths[0], lengths[1]) - head; i++) {
        if (fast[lengths[0] - i] != slow[lengths[1] - i])
            break;
        tail = fast[lengths[0] - i] == '\n' ? i - 1 : tail;
    }
    return g_strdup_printf("%.*s#ifdef %s\n%.*s#else\n%.*s#endif\n%s", head, slow, macro,
                           lengths[1] - head - tail, slow + head, lengths[0] - head - tail,
                           fast + head, slow + lengths[1] - tail);
}

int text_count_lines(const char *text)
{
    int count = 0;
    for (text += strspn(text, " \t\r\n"); *text; text += strspn(text, " \t\r\n")) {
        count++;
        text += strcspn(text, "\n");
    }
    return count;
}

gsize text_weight(const char *text)
{
    gsize weight = 0;
    for (; *text; text++)
        weight += !g_ascii_isspace(*text);
    return weight;
}
