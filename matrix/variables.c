#include "matrix/variables.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/sort.h"
#include "matrix/words.h"

#include <string.h>

// A value of the first length is masked where it stands alone, and one of the second anywhere.
enum { SHORTEST_MASKED = 4, SHORTEST_WITHIN_WORDS = 6 };
enum { LONGEST_SCRIPT_BYTES = 4 << 20 };

const char *const compiler_variables[] = {"CPATH",
                                          "C_INCLUDE_PATH",
                                          "CPLUS_INCLUDE_PATH",
                                          "LIBRARY_PATH",
                                          "COMPILER_PATH",
                                          "GCC_EXEC_PREFIX",
                                          "GCC_COMPARE_DEBUG",
                                          "CCC_OVERRIDE_OPTIONS",
                                          "SOURCE_DATE_EPOCH",
                                          "LD_RUN_PATH",
                                          "LDEMULATION",
                                          "GNUTARGET",
                                          NULL};

const char *const build_system_variables[] = {"CFLAGS",
                                              "CXXFLAGS",
                                              "CPPFLAGS",
                                              "FFLAGS",
                                              "FCFLAGS",
                                              "ASFLAGS",
                                              "ASMFLAGS",
                                              "LDFLAGS",
                                              "LDLIBS",
                                              "LOADLIBES",
                                              "LIBS",
                                              "ARFLAGS",
                                              "TARGET_ARCH",
                                              "AS",
                                              "CPP",
                                              "LD",
                                              "CC_LD",
                                              "CXX_LD",
                                              "MAKEFILES",
                                              "CONFIG_SITE",
                                              "PKG_CONFIG_PATH",
                                              "PKG_CONFIG_LIBDIR",
                                              "CMAKE_BUILD_TYPE",
                                              "CMAKE_GENERATOR",
                                              "CMAKE_PREFIX_PATH",
                                              "CMAKE_TOOLCHAIN_FILE",
                                              NULL};

gboolean variable_is_listed(const char *name)
{
    return g_strv_contains(compiler_variables, name) ||
           g_strv_contains(build_system_variables, name);
}

// Whether it describes a login or a job, or is one that the tool sets itself, such as CC.
static gboolean variable_is_of_session(const char *name)
{
    return globs_match(
        "_ B PATH PWD OLDPWD HOME USER LOGNAME SHELL SHLVL HOST HOSTNAME TMP TEMP "
        "TMPDIR TEMPDIR LANG LANGUAGE TZ TERM TERM_PROGRAM TERMINFO COLORTERM COLUMNS LINES "
        "DISPLAY "
        "EDITOR PAGER PS[0-9] LD_LIBRARY_PATH MFLAGS MAKEFLAGS MAKELEVEL CC CXX FC "
        "F77 AR RANLIB NM LC_* SSH_AUTH_SOCK SSH_AGENT_PID SSH_CLIENT SSH_CONNECTION SSH_TTY XDG_* "
        "SLURM_* OPTMATRIX_*",
        name);
}

char *setting_name(const char *setting)
{
    return g_strndup(setting, strcspn(setting, "="));
}

// A text to hide, and the variable that it comes from. Both are interned.
typedef struct {
    const char *name, *text;
} Secret;

SORT_KEY(longest_first, Secret, strlen(item->text), FALLING)

static gboolean is_worth_masking(const char *text, gboolean is_used)
{
    const gsize length = strlen(text);
    const gboolean is_short_word =
        length < SHORTEST_WITHIN_WORDS && strspn(text, G_CSET_a_2_z) == length;
    return length >= SHORTEST_MASKED && (is_used || !is_short_word) &&
           !(*text == '/' && g_file_test(text, G_FILE_TEST_EXISTS));
}

// Secret: each value, the password in a URL, and its lines or, if it is used, its words.
static GArray *find_secrets(const char *const *settings, gboolean are_used)
{
    GArray *secrets = g_array_new(FALSE, FALSE, sizeof(Secret));
    for (; settings && *settings; settings++) {
        const char *name = word_intern(setting_name(*settings));
        const char *value = strchr(*settings, '=');
        // Slurm's own include a token.
        if (!value++ || variable_is_listed(name) ||
            (variable_is_of_session(name) && !g_str_equal(name, "SLURM_JWT")))
            continue;
        g_auto(GStrv) parts = g_strsplit_set(value, are_used ? "\n\t \"'\\$=:@;&" : "\n", -1);
        g_autofree char *password = pattern_capture("://[^/:@]*:([^@]+)@", value);
        words_add(&parts, value, password, NULL);
        for (char **part = parts; *part; part++)
            if (is_worth_masking(*part, are_used))
                g_array_append_vals(secrets, &(Secret){name, g_intern_string(*part)}, 1);
    }
    g_array_sort(secrets, longest_first);
    return secrets;
}

static gboolean is_word_character(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

// The secret that starts at `at`, which is within `text`; or NULL.
static const Secret *secret_at(const GArray *secrets, const char *text, const char *at)
{
    array_for_each (const Secret, secret, secrets) {
        if (*at != *secret->text)
            continue;
        const gsize length = strlen(secret->text);
        if (strncmp(at, secret->text, length) != 0)
            continue;
        const gboolean stands_alone =
            (at == text || !is_word_character(at[-1])) && !is_word_character(at[length]);
        if (stands_alone || length >= SHORTEST_WITHIN_WORDS)
            return secret;
    }
    return NULL;
}

static char *mask(const char *text, const GArray *secrets)
{
    GString *masked = g_string_new(NULL);
    for (const char *at = text; *at;) {
        const Secret *secret = secret_at(secrets, text, at);
        if (secret) {
            g_string_append_printf(masked, "${%s}", secret->name);
            at += strlen(secret->text);
        } else {
            g_string_append_c(masked, *at++);
        }
    }
    return g_string_free(masked, FALSE);
}

char *variables_mask(const char *text, const char *const *settings)
{
    g_auto(GStrv) own = g_get_environ();
    g_autoptr(GArray) secrets = find_secrets(settings ? settings : WORDS(own), FALSE);
    return mask(text, secrets);
}

char *variables_mask_start(const char *text, gsize bytes)
{
    g_autofree char *masked = variables_mask(text, NULL);
    return g_utf8_make_valid(masked, (gssize)MIN(strlen(masked), bytes));
}

char *variables_mask_used(const char *text, const char *const *settings)
{
    g_autoptr(GArray) secrets = find_secrets(settings, TRUE);
    return mask(text, secrets);
}

// A string keeps its length, which IR states and an array may depend on.
char *variables_mask_code(const char *code, const char *const *settings)
{
    g_autoptr(GArray) secrets = find_secrets(settings, TRUE);
    char *masked = g_strdup(code);
    gboolean in_string = FALSE;
    for (char *at = masked; *at && secrets->len; at++) {
        const Secret *secret = in_string ? secret_at(secrets, masked, at) : NULL;
        if (secret)
            memset(at, '*', strlen(secret->text));
        else if (at[1] && (*at == '\\' || (!in_string && g_str_has_prefix(at, "'\""))))
            at++;
        else if (*at == '"' || *at == '\n')
            in_string = *at == '"' && !in_string;
    }
    return masked;
}

void variables_add(char ***names, const char *name)
{
    if (g_getenv(name) && !g_strv_contains(WORDS(*names), name) && !variable_is_of_session(name))
        words_append(names, name);
}

// As a shell, make, CMake, Python, Perl and C spell it.
void variables_add_mentioned(char ***names, const char *text)
{
    matches_for_each (match,
                      "(?:\\$[({]?(?!ENV\\{)|ENV\\{['\"]?|\\bifn?def\\s+|(?:"
                      "environ(?:\\.get)?|getenv)[[(]['\"])(\\w+)",
                      text)
        variables_add(names, match[1]);
}

void variables_add_mentioned_in_file(char ***names, const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    const gsize size = file ? g_mapped_file_get_length(file) : 0;
    if (size == 0 || size >= LONGEST_SCRIPT_BYTES)
        return;
    // Of a binary file this is only the first few bytes.
    g_autofree char *text = g_strndup(g_mapped_file_get_contents(file), size);
    variables_add_mentioned(names, text);
}
