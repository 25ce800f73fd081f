// Properties of the outliner and the slicer, on seeded random C programs whose declarations, and
// what each refers to, are known from how they were made.
#include "matrix/reduce/outline.h"
#include "matrix/each.h"
#include "matrix/reduce/slice.h"
#include "tests/test.h"

enum { PROGRAMS = 60, DECLARATIONS = 24 };

// In `text`, @ is the name that it declares, and $ a constant expression that mentions an earlier
// one. `use` is such an expression for this one.
typedef struct {
    const char *text, *use;
    gboolean is_function;
} Form;

static const Form forms[] = {
    {"int @(int x) { return x + $; }", "sizeof @(1)", TRUE},
    {"static inline int\n@(void)\n{\n if ($) { return '}'; }\n return *\"{;\\\"\"; }", "sizeof @()",
     TRUE},
    {"__attribute__((noinline)) const char *@(int a[$], ...) { return 0; }", "sizeof @(0)", TRUE},
    {"int (*@(int n))(int) { (void)$; return 0; }", "sizeof @(1)", TRUE},
    {"int (@)(int n) { return $; }", "sizeof @(1)", TRUE},
    {"int @(a, b) int a; char *b; { return $; }", "sizeof @(1, 0)", TRUE},
    {"long @(void) { return ({ int t = $; t < 2 ? t : t >> 1; }); }", "sizeof @()", TRUE},
    {"extern int @(char (*)[$]) __asm__(\"other\") __attribute__((pure));", "sizeof @(0)", TRUE},
    // This one is outlined as the structure that it defines.
    {"struct @_tag { int a; } @(void) { return (struct @_tag){$}; }", "sizeof @()", FALSE},
    {"typedef int @[$];", "sizeof(@)", FALSE},
    {"typedef struct { int a : 3, b[$]; union { int c; }; } @, *@_pointer;", "sizeof(@)", FALSE},
    {"typedef int (*@)(char[$]);", "sizeof(@)", FALSE},
    {"typedef int @ __attribute__((aligned($ ? 8 : 4)));", "sizeof(@)", FALSE},
    {"struct @ { struct @ *next; char a[$]; };", "sizeof(struct @)", FALSE},
    {"union __attribute__((packed)) @ { char a[$]; long b; };", "sizeof(union @)", FALSE},
    {"enum { @_first = 1 << 2, @ = $, };", "@", FALSE},
    {"static const int @_other = 1, @[] = {1, [2] = $};", "sizeof @", FALSE},
    {"struct { int a; } @ = {.a = $};", "sizeof @", FALSE},
    {"int (*const @[$])(int);", "sizeof @", FALSE},
    {"int (*@_other)(int), (*@)(char[$]);", "sizeof @", FALSE},
    {"__typeof__($) @;", "sizeof @", FALSE},
    {"__extension__ _Alignas(8) long long @ = $;", "sizeof @", FALSE},
};

typedef struct {
    GString *source;
    struct {
        const Form *form;
        const char *name;
        int mentions; // an earlier one, unless it is negative
    } declared[DECLARATIONS];
} Program;

static const char *filled(const char *pattern, const char *name, const char *mention)
{
    g_autoptr(GString) text = g_string_new(pattern);
    g_string_replace(text, "@", name, 0);
    g_string_replace(text, "$", mention, 0);
    return text_of("%s", text->str);
}

static Program make_program(guint32 seed)
{
    static const char *const gaps[] = {"\n", " ", "\n\n\t", "\r\n",
                                       "\n#pragma GCC diagnostic push\n"};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Program program = {.source = g_string_new(NULL)};
    const char *uses[DECLARATIONS] = {0};
    for (int i = 0; i < DECLARATIONS; i++) {
        const Form *form = &forms[g_rand_int_range(random, 0, G_N_ELEMENTS(forms))];
        const int earlier = i - g_rand_int_range(random, 1, 5);
        const char *name = text_of("name%02d", i), *mention = earlier < 0 ? "1" : uses[earlier];
        uses[i] = filled(form->use, name, "");
        g_string_append(program.source, filled(form->text, name, mention));
        g_string_append(program.source, gaps[g_rand_int_range(random, 0, G_N_ELEMENTS(gaps))]);
        program.declared[i].form = form;
        program.declared[i].name = name;
        program.declared[i].mentions = earlier;
    }
    return program;
}

static const Declaration *find_declaration(const Outline *outline, const char *name)
{
    array_for_each (const Declaration, own, outline->declarations)
        if (own->parent < 0 &&
            g_ptr_array_find_with_equal_func(own->names, name, g_str_equal, NULL))
            return own;
    return NULL;
}

TEST(the_outline_finds_each_declaration_by_its_name)
{
    for (guint32 seed = 0; seed < PROGRAMS; seed++) {
        const Program program = make_program(seed);
        g_autoptr(GString) source = program.source;
        g_autoptr(Outline) outline = outline_new(source->str);
        const Declaration *previous = NULL;
        for (int i = 0; i < DECLARATIONS; i++) {
            const Form *form = program.declared[i].form;
            const Declaration *own = find_declaration(outline, program.declared[i].name);
            ck_assert_msg(own && own != previous, "seed %u: not found: %s", seed, form->text);
            ck_assert_msg((own->kind == DECLARES_FUNCTION) == form->is_function,
                          "seed %u: wrong kind: %s", seed, form->text);
            previous = own;
        }
    }
}

TEST(a_slice_compiles_and_has_just_what_its_root_reaches)
{
    for (guint32 seed = 0; seed < PROGRAMS; seed++) {
        const Program program = make_program(seed);
        g_autoptr(GString) source = program.source;
        int reached = DECLARATIONS - 1;
        const char *const roots[] = {program.declared[reached].name, NULL};
        g_autofree char *slice = slice_source(source->str, &(SliceSpec){.roots = roots});
        for (int i = DECLARATIONS - 1; i >= 0; i--) {
            ck_assert_msg(text_has(slice, program.declared[i].name) == (i == reached),
                          "seed %u: %s is %s:\n%s", seed, program.declared[i].form->text,
                          i == reached ? "missing" : "not needed", slice);
            if (i == reached)
                reached = program.declared[i].mentions;
        }
        write_file(text_of("%u.i", seed), slice);
        // With no other function known to be used, those that are mentioned are only declared.
        g_autofree char *bare =
            slice_source(source->str, &(SliceSpec){.roots = roots, .used = roots});
        write_file(text_of("%u-bare.i", seed), bare);
    }
    expect(0, "gcc -fsyntax-only -Werror -Wno-pragmas *.i");
}
