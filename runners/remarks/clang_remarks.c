// Clang's optimisation records: a YAML document for each remark, from each compile and from an
// LTO link.
#include "runners/remarks/hot_remarks.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "runners/binary/names.h"

#include <string.h>
#include <yaml.h>

static const char *text_of(const yaml_node_t *node)
{
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

// Without `key`, its first value.
static yaml_node_t *value_of(yaml_document_t *document, const yaml_node_t *mapping, const char *key)
{
    if (!mapping || mapping->type != YAML_MAPPING_NODE)
        return NULL;
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++)
        if (!key || g_strcmp0(text_of(yaml_document_get_node(document, pair->key)), key) == 0)
            return yaml_document_get_node(document, pair->value);
    return NULL;
}

static const char *file_of(yaml_document_t *document, const yaml_node_t *mapping)
{
    return text_of(value_of(document, value_of(document, mapping, "DebugLoc"), "File"));
}

// The arguments in order make up the sentence that -Rpass would print. Sets `callee` to the one
// that names the function called, if there is one.
static char *join_arguments(yaml_document_t *document, const yaml_node_t *arguments,
                            const yaml_node_t **callee)
{
    if (!arguments || arguments->type != YAML_SEQUENCE_NODE)
        return g_strdup("");
    g_autoptr(GString) text = g_string_new(NULL);
    for (const yaml_node_item_t *item = arguments->data.sequence.items.start;
         item < arguments->data.sequence.items.top; item++) {
        const yaml_node_t *argument = yaml_document_get_node(document, *item);
        const char *value = text_of(value_of(document, argument, NULL));
        g_autofree char *readable =
            value && g_str_has_prefix(value, "_Z") ? name_readable(value) : NULL;
        if (value)
            g_string_append(text, readable ? readable : value);
        if (!*callee && text_of(value_of(document, argument, "Callee")))
            *callee = argument;
    }
    // Costs that were paid, and lines within callers, differ between any two builds.
    return g_strstrip(pattern_replace(
        "'| with \\(cost=.*| at callsite .*| ?\\S+ total (?:\\w+ )+?cost| ?\\d+ virtual registers "
        "copies| with cost -?\\d+ and with tree size \\d+",
        g_strdelimit(text->str, "\n", ' '), ""));
}

// As opposed to one on what was missed, or an analysis.
static gboolean is_done(const yaml_node_t *record)
{
    return g_strcmp0((const char *)record->tag, "!Passed") == 0;
}

static void read_record(yaml_document_t *document, const yaml_node_t *record, HotRemarks *hot)
{
    const char *pass = text_of(value_of(document, record, "Pass")),
               *function = text_of(value_of(document, record, "Function")),
               *file = file_of(document, record),
               *number =
                   text_of(value_of(document, value_of(document, record, "DebugLoc"), "Line"));
    const int line = number ? (int)strtol(number, NULL, 10) : 0;
    const yaml_node_t *callee = NULL;
    g_autofree char *text = join_arguments(document, value_of(document, record, "Args"), &callee);
    // The last is what LTO's second pass says of every loop that the first has done.
    if (!pass || !function || strstr(text, "already been vectorized"))
        return;

    if (strcmp(pass, "inline") == 0) {
        if (callee)
            hot_remarks_about_function(hot, REMARK_INLINING,
                                       text_of(value_of(document, callee, "Callee")),
                                       file_of(document, callee), text);
    } else if (strcmp(pass, "regalloc") == 0) {
        if (!strstr(text, "spills") && !strstr(text, "reloads"))
            return;
        if (file && strstr(text, "in loop"))
            hot_remarks_about_line(hot, REMARK_REGISTERS, file, line, function, text);
        else
            hot_remarks_about_function(hot, REMARK_REGISTERS, function, file, text);
    } else if (strstr(pass, "vector")) {
        // SLP reports every pair of values that it looked at and left.
        if (file && (strcmp(pass, "loop-vectorize") == 0 || is_done(record)))
            hot_remarks_about_line(hot, REMARK_VECTORS, file, line, function, text);
    } else if (globs_match("function-specialization argpromotion", pass)) {
        hot_remarks_about_function(hot, REMARK_CLONING, function, file, text);
    } else if (file && is_done(record)) {
        g_autofree char *named = g_strdup_printf("%s [%s]", text, pass);
        hot_remarks_about_line(hot, REMARK_OTHER, file, line, function, named);
    }
}

// What a compile under LTO has left undone, the link may yet do; so that is not `is_final`.
static void read_file(const char *path, gboolean is_final, HotRemarks *hot)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    yaml_parser_t parser;
    if (!file || !g_mapped_file_get_length(file) || !yaml_parser_initialize(&parser))
        return;
    yaml_parser_set_input_string(&parser, (const guchar *)g_mapped_file_get_contents(file),
                                 g_mapped_file_get_length(file));
    yaml_document_t document;
    for (gboolean more = TRUE; more && yaml_parser_load(&parser, &document);) {
        const yaml_node_t *record = yaml_document_get_root_node(&document);
        more = record != NULL;
        if (more && (is_final || is_done(record)))
            read_record(&document, record, hot);
        yaml_document_delete(&document);
    }
    if (parser.problem)
        g_debug("%s:%zu: the rest is not read: %s", path, parser.problem_mark.line + 1,
                parser.problem);
    yaml_parser_delete(&parser);
}

// The link's file is NAME.opt.ld.yaml, or from Clang 22 NAME-opt.ld.yaml.
void clang_read_remarks(const Build *build, HotRemarks *hot)
{
    owned_for_each (const char, path, build_files(build, "[.-]opt\\.(ld\\.)?yaml"))
        read_file(path, build->recipe->lto == LTO_OFF || strstr(path, "opt.ld.yaml"), hot);
}
