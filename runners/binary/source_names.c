// GCC gives a linkage name only to what is external, so the rest are spelled from their scopes and
// types. Doing likewise for Clang lets the two be compared.
// NOLINTBEGIN(misc-no-recursion): scopes and types nest
#include "runners/binary/source_names.h"

#include "matrix/each.h"
#include "matrix/owner.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/binary/names.h"

#include <dwarf.h>
#include <string.h>

enum { LONGEST_CHAIN = 16, DEEPEST_NAME = 40 };

// What DWARF does not let one ask of a DIE, for the units that have been indexed so far.
struct SourceNames {
    GHashTable *units;     // their Dwarf_CUs, as a set
    GHashTable *parents;   // a function, type or namespace to the one around it
    GHashTable *namesakes; // a unit and a name to how many functions local to it have that name
    GArray *unnamed;       // Dwarf_Die of the classes without a name
    GHashTable *symbols;   // such a class to the linkage name of one of its methods
    GHashTable *spelled;   // a DIE to its interned name
    guint depth;
};

const char *die_string(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute value;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &value));
}

static gboolean follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *result)
{
    Dwarf_Attribute value;
    return dwarf_formref_die(dwarf_attr(die, attribute, &value), result) != NULL;
}

// Where it was first declared.
static Dwarf_Die origin_of(const Dwarf_Die *die)
{
    Dwarf_Die origin = *die;
    for (int i = 0; i < LONGEST_CHAIN; i++)
        if (!follow(&origin, DW_AT_abstract_origin, &origin) &&
            !follow(&origin, DW_AT_specification, &origin))
            break;
    return origin;
}

static gboolean is_class(Dwarf_Die *die)
{
    const int tag = dwarf_tag(die);
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static gboolean takes_lambda(const char *name)
{
    return strstr(name, "<lambda(") || strstr(name, "(lambda at ");
}

// Adds `more` to the count of the functions of this name in the DIE's unit, and returns it.
static guint count_namesakes(SourceNames *names, const Dwarf_Die *die, const char *name, guint more)
{
    char *key = g_strdup_printf("%p %s", (void *)die->cu, name);
    const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(names->namesakes, key)) + more;
    g_hash_table_insert(names->namesakes, key, GUINT_TO_POINTER(count));
    return count;
}

static void note_function(SourceNames *names, Dwarf_Die *die, Dwarf_Die *scope)
{
    Dwarf_Die origin = origin_of(die);
    const char *name = dwarf_diename(die), *linkage = die_string(die, DW_AT_linkage_name);
    const Dwarf_Die *home = g_hash_table_lookup(names->parents, origin.addr);
    if (home && linkage && origin.cu == die->cu)
        g_hash_table_insert(names->symbols, home->addr, (gpointer)linkage);
    // An external function is told apart by its symbol, and a lambda's user by the lambda.
    const gboolean is_external =
        dwarf_hasattr(die, DW_AT_external) && (linkage || dwarf_hasattr(die, DW_AT_declaration));
    if (name && origin.addr == die->addr && !(scope && is_class(scope)) && !is_external &&
        !takes_lambda(name))
        count_namesakes(names, die, name, 1);
}

static void index_scope(SourceNames *names, Dwarf_Die *parent, Dwarf_Die *scope)
{
    children_for_each (die, parent) {
        const int tag = dwarf_tag(&die);
        if (tag == DW_TAG_lexical_block)
            index_scope(names, &die, scope);
        if (tag != DW_TAG_subprogram && tag != DW_TAG_namespace && tag != DW_TAG_module &&
            tag != DW_TAG_enumeration_type && !is_class(&die))
            continue;
        if (scope)
            g_hash_table_insert(names->parents, die.addr, g_memdup2(scope, sizeof *scope));
        if (tag == DW_TAG_subprogram)
            note_function(names, &die, scope);
        else if (is_class(&die) && !dwarf_diename(&die))
            g_array_append_val(names->unnamed, die);
        index_scope(names, &die, &die);
    }
}

// Also indexes the DIE's unit, at the first need.
static Dwarf_Die *parent_of(SourceNames *names, Dwarf_Die *die)
{
    Dwarf_Die top = {0};
    if (g_hash_table_add(names->units, die->cu))
        index_scope(names, dwarf_diecu(die, &top, NULL, NULL), NULL);
    return g_hash_table_lookup(names->parents, die->addr);
}

static const void *scope_of(SourceNames *names, Dwarf_Die *die)
{
    const Dwarf_Die *parent = parent_of(names, die);
    return parent ? parent->addr : NULL;
}

static int line_of(Dwarf_Die *die)
{
    int line = 0;
    return dwarf_decl_line(die, &line) == 0 ? line : 0;
}

// Sorts as the source does: GCC gives columns, and Clang numbers its lambdas' symbols.
static char *order_key(const SourceNames *names, Dwarf_Die *die)
{
    int column = 0;
    const char *symbol = g_hash_table_lookup(names->symbols, die->addr);
    if (dwarf_decl_column(die, &column) == 0 || !symbol)
        return g_strdup_printf("%08d", column);
    g_autofree char *number = pattern_capture("\\$_(\\d+)cl", symbol);
    return number ? g_strdup_printf("%8s", number) : g_strdup(symbol);
}

// One more than the others of its scope that come before it on its line.
static guint place_on_line(SourceNames *names, Dwarf_Die *die)
{
    const void *scope = scope_of(names, die);
    g_autofree char *key = order_key(names, die);
    guint place = 1;
    array_for_each (Dwarf_Die, other, names->unnamed) {
        if (other->cu != die->cu || line_of(other) != line_of(die) ||
            scope_of(names, other) != scope)
            continue;
        g_autofree char *its_key = order_key(names, other);
        const int order = strcmp(its_key, key);
        place += order < 0 || (order == 0 && other->addr < die->addr);
    }
    return place;
}

// "long unsigned int", "char *" and "3UL" are how only one of the compilers puts it.
static void append_evenly(GString *text, const char *name)
{
    static const char *const respellings[][2] = {
        {"\\b(long long|long|short) unsigned int\\b", "unsigned \\1"},
        {"\\b(long|short) int\\b", "\\1"},
        {"\\bconst ([\\w: ]+?) ?(?=[*&,>])", "\\1 const"},
        {" (?=[*&>])|(?<=[< -])(\\d+)U?L*\\b", "\\1"}};
    g_autofree char *even = g_strdup(name);
    for (gsize i = 0; i < G_N_ELEMENTS(respellings) && strpbrk(name, " <"); i++) {
        g_autofree char *before = even;
        even = pattern_replace(respellings[i][0], before, respellings[i][1]);
    }
    g_string_append(text, even);
}

static void append_type(SourceNames *names, GString *text, Dwarf_Die *owner, gboolean qualified);

// The parameters, of a function or of a template.
static void append_list(SourceNames *names, GString *text, Dwarf_Die *parent, gboolean of_template)
{
    children_for_each (die, parent) {
        const int tag = dwarf_tag(&die);
        Dwarf_Attribute attribute;
        Dwarf_Sword value = 0;
        const char *comma = strchr("(<", text->str[text->len - 1]) ? "" : ", ";
        if (tag ==
            (of_template ? DW_TAG_GNU_template_parameter_pack : DW_TAG_GNU_formal_parameter_pack))
            append_list(names, text, &die, of_template);
        else if (tag == (of_template ? DW_TAG_template_type_parameter : DW_TAG_formal_parameter) &&
                 !dwarf_hasattr_integrate(&die, DW_AT_artificial))
            append_type(names, g_string_append(text, comma), &die, of_template);
        else if (of_template && tag == DW_TAG_template_value_parameter &&
                 dwarf_formsdata(dwarf_attr(&die, DW_AT_const_value, &attribute), &value) == 0)
            g_string_append_printf(text, "%s%" G_GINT64_FORMAT, comma, (gint64)value);
    }
}

static void append_own_name(SourceNames *names, GString *text, Dwarf_Die *die)
{
    const char *name = dwarf_diename(die), *arguments = name ? strchr(name, '<') : NULL;
    if (!name && dwarf_tag(die) == DW_TAG_namespace) {
        g_string_append(text, "(anonymous namespace)");
    } else if (!name) {
        const guint place = place_on_line(names, die);
        g_string_append_printf(text, place > 1 ? "{lambda at line %d #%u}" : "{lambda at line %d}",
                               line_of(die), place);
    } else if (arguments && takes_lambda(name) && dwarf_haschildren(die) > 0) {
        // GCC writes all lambdas of one signature alike, and Clang writes their paths.
        g_string_append_len(text, name, arguments + 1 - name);
        append_list(names, text, die, TRUE);
        g_string_append_c(text, '>');
    } else {
        append_evenly(text, name);
    }
}

static void append_scope(SourceNames *names, GString *text, Dwarf_Die *die)
{
    Dwarf_Die *parent = parent_of(names, die);
    const char *scope = parent ? source_name(names, parent) : NULL;
    if (scope)
        g_string_append_printf(text, "%s::", scope);
}

static gboolean type_of(Dwarf_Die *owner, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(owner, DW_AT_type, &attribute), type) != NULL;
}

// As the demangler would. Without `qualified`, an outermost const is left out.
static void append_type(SourceNames *names, GString *text, Dwarf_Die *owner, gboolean qualified)
{
    static const char *const endings[] = {[DW_TAG_pointer_type] = "*",
                                          [DW_TAG_reference_type] = "&",
                                          [DW_TAG_rvalue_reference_type] = "&&",
                                          [DW_TAG_array_type] = "[]",
                                          [DW_TAG_ptr_to_member_type] = "::*"};
    Dwarf_Die type;
    if (!type_of(owner, &type) || names->depth > DEEPEST_NAME) {
        g_string_append(text, "void");
        return;
    }
    const int tag = dwarf_tag(&type);
    const char *ending = (gsize)tag < G_N_ELEMENTS(endings) ? endings[tag] : NULL;
    names->depth++;
    if (is_class(&type) || tag == DW_TAG_enumeration_type || tag == DW_TAG_base_type ||
        tag == DW_TAG_unspecified_type) {
        const char *name = source_name(names, &type);
        g_string_append(text, name ? name : "?");
    } else {
        append_type(names, text, &type, qualified || ending);
        if (ending || (qualified && tag == DW_TAG_const_type))
            g_string_append(text, ending ? ending : " const");
    }
    if (tag == DW_TAG_subroutine_type) {
        append_list(names, g_string_append_c(text, '('), &type, FALSE);
        g_string_append_c(text, ')');
    }
    names->depth--;
}

static gboolean is_const_method(Dwarf_Die *function)
{
    children_for_each (die, function)
        if (dwarf_tag(&die) == DW_TAG_formal_parameter)
            return dwarf_hasattr_integrate(&die, DW_AT_artificial) && type_of(&die, &die) &&
                   dwarf_peel_type(&die, &die) == 0 && type_of(&die, &die) &&
                   dwarf_tag(&die) == DW_TAG_const_type;
    return FALSE;
}

static gboolean is_cplusplus(Dwarf_Die *die)
{
    Dwarf_Die unit;
    const int language = dwarf_srclang(dwarf_diecu(die, &unit, NULL, NULL));
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

static char *spell_function(SourceNames *names, Dwarf_Die *die)
{
    const char *name = die_string(die, DW_AT_name), *linkage = die_string(die, DW_AT_linkage_name);
    // The compilers disagree on whether what is in a function or a nameless scope is external.
    if (linkage && (!name || (g_str_has_prefix(linkage, "_Z") && linkage[2] != 'Z' &&
                              !strstr(linkage, "_GLOBAL__N") &&
                              dwarf_hasattr_integrate(die, DW_AT_external)))) {
        g_autofree char *symbol = name_origin(linkage);
        return name_readable(symbol);
    }
    if (!name)
        return NULL;
    Dwarf_Die origin = origin_of(die), *parent = parent_of(names, &origin);
    const gboolean is_method = parent && is_class(parent);
    const gboolean in_full = is_method || count_namesakes(names, &origin, name, 0) > 1;
    GString *text = g_string_new(NULL);
    if (in_full)
        append_scope(names, text, &origin);
    if (dwarf_diename(&origin))
        append_own_name(names, text, &origin);
    else
        g_string_append(text, name);
    if (in_full && is_cplusplus(&origin) &&
        !(is_method && !dwarf_diename(parent) && g_str_has_prefix(name, "operator()"))) {
        append_list(names, g_string_append_c(text, '('), &origin, FALSE);
        g_string_append(text, is_const_method(&origin) ? ") const" : ")");
    }
    return g_string_free(text, FALSE);
}

static char *spell(SourceNames *names, Dwarf_Die *die)
{
    const int tag = dwarf_tag(die);
    if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
        return spell_function(names, die);
    Dwarf_Die origin = origin_of(die);
    GString *text = g_string_new(NULL);
    append_scope(names, text, &origin);
    append_own_name(names, text, &origin);
    return g_string_free(text, FALSE);
}

const char *source_name(SourceNames *names, Dwarf_Die *die)
{
    // Every place where a function was inlined has one name.
    Dwarf_Die first = *die;
    if (dwarf_tag(die) == DW_TAG_inlined_subroutine)
        follow(die, DW_AT_abstract_origin, &first);
    const char *name = g_hash_table_lookup(names->spelled, first.addr);
    if (name || names->depth > DEEPEST_NAME)
        return name;
    names->depth++;
    name = word_intern(spell(names, &first));
    names->depth--;
    g_hash_table_insert(names->spelled, first.addr, (gpointer)name);
    return name;
}

SourceNames *source_names_new(void)
{
    return NEW(SourceNames, .units = g_hash_table_new(NULL, NULL),
               .parents = g_hash_table_new_full(NULL, NULL, NULL, g_free),
               .namesakes = word_table_new(NULL),
               .unnamed = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die)),
               .symbols = g_hash_table_new(NULL, NULL), .spelled = g_hash_table_new(NULL, NULL));
}

void source_names_free(SourceNames *names)
{
    RELEASE(names, units, parents, namesakes, unnamed, symbols, spelled);
    g_free(names);
}
// NOLINTEND(misc-no-recursion)
