// Programs with a few instructions replaced must still run, and compute what the edit says.
#include "runners/binary/patch.h"
#include "matrix/diagnosis/code/operation.h"
#include "matrix/each.h"
#include "runners/binary/disassembly.h"
#include "tests/test.h"

// It recurses, loops, calls the C library and reads a global, all of which a move must keep.
static const char program[] =
    "#include <stdio.h>\n"
    "int table[4] = {-5, 7, 11, 13};\n"
    "__attribute__((noinline)) long walk(int depth) {\n"
    "    long sum = depth ? walk(depth - 1) : 0, value = 0x10000;\n"
    "    for (int i = 0; i < depth; i++) {\n"
    "        __asm__ volatile(INSTRUCTION : \"+c\"(value) : \"S\"(table) : \"xmm1\", \"memory\");\n"
    "        sum += value + table[i];\n"
    "    }\n"
    "    printf(\"%ld \", sum);\n"
    "    return sum;\n"
    "}\n"
    "int main(void) { return walk(2) == 1; }\n";

static const struct {
    const char *instruction, *mnemonic;
    const char *partner, *flags;
    CodeEdit edit;
    gboolean is_same; // on this program's data
} edits[] = {
    {"movdqu (%%rsi),%%xmm1; psrldq $6,%%xmm1; movq %%xmm1,%0", "movdqu", "mov %eax,(%rsi)", "",
     EDIT_SPLIT_LOAD, TRUE},
    {"movdqu table(%%rip),%%xmm1; psrldq $6,%%xmm1; movq %%xmm1,%0", "movdqu", "mov %rax,(%rsi)",
     "-no-pie", EDIT_SPLIT_LOAD, TRUE},
    {"mov 4(%%rsi),%0", "mov 0x4(%rsi)", "mov %ax,(%rsi)", "", EDIT_SPLIT_LOAD, TRUE},
    {"movslq 4(%%rsi),%0", "movslq 0x4(%rsi)", "mov (%rdi),%r9d", "", EDIT_AS_PARTNER, TRUE},
    {"mov 4(%%rsi),%k0", "mov 0x4(%rsi)", "movslq (%rdi),%r9", "-static", EDIT_AS_PARTNER, TRUE},
    {"movslq (%%rsi),%0", "movslq (%rsi)", "mov (%rdi),%eax", "", EDIT_AS_PARTNER, FALSE},
    {"bsr (%%rsi),%k0", "bsr", "nop", "", EDIT_CLEAR_FIRST, TRUE},
    {"mov (%%rsi),%w0", "mov (%rsi),%cx", "nop", "", EDIT_CLEAR_FIRST, FALSE},
    {"movq (%%rsi),%%xmm1; movq %%xmm1,%%xmm1; psrldq $2,%%xmm1; movq %%xmm1,%0",
     "movq %xmm1,%xmm1", "nop", "", EDIT_COPY_WHOLE, TRUE},
    {"movdqu (%%rsi),%%xmm1; movq %%xmm1,%%xmm1; psrldq $6,%%xmm1; movq %%xmm1,%0",
     "movq %xmm1,%xmm1", "nop", "", EDIT_COPY_WHOLE, FALSE},
};

static Operation decode(const Instruction *row)
{
    Operation operation = architecture_decode(&x86_64_architecture, row->text);
    operation.row = row;
    return operation;
}

static const char *run_patched(Patch patch)
{
    g_autoptr(GArray) patches = g_array_new(FALSE, FALSE, sizeof(Patch));
    g_array_append_val(patches, patch);
    g_autofree char *path = g_canonicalize_filename("plain", NULL);
    ck_assert(patch_program(path, patches, "patched"));
    return expect(0, "./patched").out;
}

TEST_EACH(an_edit_takes_effect_and_the_rest_of_its_function_works_as_before, edits)
{
    if (strcmp(sh("uname -m").out, "x86_64\n") != 0)
        skip("only x86-64 programs can be edited");
    write_file("a.c", text_of("#define INSTRUCTION \"%s\"\n%s", edits[_i].instruction, program));
    const char *right = expect(0, "gcc -O1 -g %s a.c -o plain && ./plain", edits[_i].flags).out,
               *format = NULL;
    g_autoptr(GArray) rows =
        disassemble_functions("plain", NULL, (const char *[]){"walk", NULL}, &format);
    const Instruction *found = NULL;
    array_for_each (const Instruction, row, rows)
        found = text_has(row->text, edits[_i].mnemonic) && !found ? row : found;
    ck_assert_ptr_nonnull(found);
    const Instruction other = {.text = edits[_i].partner};
    const Operation operation = decode(found), partner = decode(&other);
    Patch patch = {.address = (guint64)found->address};
    g_autofree char *text =
        x86_64_edit(edits[_i].edit, &operation, &partner, ~(Registers)0, &patch.bytes);
    ck_assert_ptr_nonnull(text);
    ck_assert_str_eq(run_patched(patch), right);
    const char *size = expect(0, "wc -c <patched").out;
    patch.text = text;
    ck_assert_int_eq(strcmp(run_patched(patch), right) == 0, edits[_i].is_same);
    ck_assert_str_eq(expect(0, "wc -c <patched").out, size);
}
