// Each architecture's instructions are sorted into the right classes.
#include "matrix/diagnosis/code/iteration.h"
#include "runners/binary/disassembly.h"
#include "tests/support/listings.h"
#include "tests/test.h"

#define TOLD_APART                                                                                 \
    (CLASS_SPILL | CLASS_RELOAD | CLASS_CALL | CLASS_INDIRECT | CLASS_DIVISION | CLASS_VECTOR |    \
     CLASS_SELECT | CLASS_STRING | CLASS_BRANCH)

static const struct {
    const char *text;
    guint classes, vector_bits;
} x86_64[] = {
    {"mov    %rax,0x8(%rsp)", CLASS_SPILL, 0},
    {"add    0x8(%rsp),%rax", CLASS_RELOAD, 0},
    {"add    %rax,-0x10(%rsp)", CLASS_SPILL | CLASS_RELOAD, 0},
    {"cmp    %rax,0x8(%rsp)", CLASS_RELOAD, 0},
    {"mov    %rax,0x8(%rsp,%rcx,8)", 0, 0},
    {"mov    %rax,0x8(%rbp)", 0, 0},
    {"lea    0x20(%rsp),%rdi", 0, 0},
    {"add    %rax,0x20(%rsp)", 0, 0},
    {"notrack call *%rax", CLASS_CALL | CLASS_INDIRECT, 0},
    {"call   1030 <f>", CLASS_CALL, 0},
    {"idiv   %ecx", CLASS_DIVISION, 0},
    {"addsd  %xmm1,%xmm0", 0, 0},
    {"pxor   %xmm0,%xmm0", 0, 0},
    {"movaps %xmm1,%xmm0", 0, 0},
    {"paddd  %xmm1,%xmm0", CLASS_VECTOR, 128},
    {"vmulps %ymm1,%ymm2,%ymm0", CLASS_VECTOR, 256},
    {"vaddps (%rax){1to16},%zmm2,%zmm0{%k1}{z}", CLASS_VECTOR, 512},
    {"cmovne %rdx,%rax", CLASS_SELECT, 0},
    {"maxsd  %xmm1,%xmm0", CLASS_SELECT, 0},
    {"rep movsq %ds:(%rsi),%es:(%rdi)", CLASS_STRING, 0},
    {"pause", 0, 0},
    {"popcnt %rax,%rdx", 0, 0},
    {"(bad)", 0, 0},
};

TEST(x86_64_instructions_are_told_apart)
{
    g_autoptr(GString) listing = g_string_new("f:");
    for (gsize i = 0; i < G_N_ELEMENTS(x86_64); i++)
        g_string_append_printf(listing, "; 1 9 %s", x86_64[i].text);
    g_auto(MadePair) pair = made_pair_new("elf64-x86-64", (MadeCell){.listing = listing->str},
                                          (MadeCell){.listing = "f:; 1 9 ret"});
    g_autoptr(MachineCode) code = machine_code_new(&pair.assessment->workload->cells[0], 1);
    for (guint i = 0; i < G_N_ELEMENTS(x86_64); i++)
        ck_assert_msg((code_operation(code, i)->classes & TOLD_APART) == x86_64[i].classes &&
                          code_operation(code, i)->vector_bits == x86_64[i].vector_bits,
                      "%s", x86_64[i].text);
}

TEST(packed_logic_is_vector_work_only_beside_other_vector_work)
{
    g_auto(MadePair) pair = made_pair_new(
        "elf64-x86-64",
        (MadeCell){.listing = "f:; 1 9 paddd %xmm2,%xmm1; 1 9 xorpd %xmm1,%xmm0; 1 9 ret"},
        (MadeCell){.listing = "f:; 1 9 addsd %xmm2,%xmm0; 1 9 xorpd %xmm1,%xmm0; 1 9 ret"});
    for (guint cell = 0; cell < 2; cell++) {
        g_autoptr(MachineCode) code = machine_code_new(&pair.assessment->workload->cells[cell], 1);
        ck_assert_int_eq(code_operation(code, 1)->vector_bits, cell ? 0 : 128);
    }
}

static const char *const compilers[] = {"x86_64-linux-gnu-gcc", "aarch64-linux-gnu-gcc"};

static const struct {
    const char *name, *source;
    guint classes; // of TOLD_APART and CLASS_INVARIANT, in its loop, besides the branch
    gboolean is_blocked;
    double cycles;
} functions[] = {
    {"sums", "long s = 0; while (n--) s += *p++; return s;", 0, FALSE, 1},
    {"divides", "while (--n) *p /= n, p++; return 0;", CLASS_DIVISION, FALSE, 1},
    {"chases", "while (n--) p = (long *)*p; return *p;", 0, FALSE, 4},
    {"selects", "long m = 0; for (; n--; p++) m = *p > m ? *p : m; return m;", CLASS_SELECT, FALSE,
     2},
    {"vectors", "for (V *v = (V *)p; n--; v++) *v += *v; return 0;", CLASS_VECTOR, FALSE, 1},
    {"reloads", "for (long i = 0; i < n; i++) p[i] = i + *(volatile long *)q; return 0;",
     CLASS_INVARIANT, FALSE, 1},
    {"spills", "volatile long s = 0; while (n--) s += n; return s;", CLASS_SPILL | CLASS_RELOAD,
     FALSE, 5},
    {"blocks",
     "long s = 0; for (; n--; p++) { *(volatile char *)p = n; s += *(volatile long *)p; } return "
     "s;",
     0, TRUE, 1},
    {"calls", "while (n--) ((void (*)(long))q)(n); return 0;", CLASS_CALL | CLASS_INDIRECT, FALSE,
     1},
};

static void check_loop(const MachineCode *code, guint loop, gsize index)
{
    g_autoptr(Iteration) iteration = iteration_new(code, loop, ARMS_SAMPLED);
    guint classes = 0;
    for (guint i = 0; i < iteration->path->len; i++)
        classes |= ((const Operation *)iteration->path->pdata[i])->classes;
    classes &= TOLD_APART | CLASS_INVARIANT;
    ck_assert_msg(classes == (functions[index].classes | CLASS_BRANCH), "%s: %x",
                  functions[index].name, classes);
    ck_assert_msg((g_hash_table_size(iteration->blocked) > 0) == functions[index].is_blocked, "%s",
                  functions[index].name);
    ck_assert_msg(iteration->cycles == functions[index].cycles, "%s: %g", functions[index].name,
                  iteration->cycles);
}

TEST_EACH(a_compilers_own_loops_are_recognised, compilers)
{
    need_program(compilers[_i]);
    g_autoptr(GString) source = g_string_new("typedef int V __attribute__((vector_size(16)));\n");
    const char *names[G_N_ELEMENTS(functions) + 1] = {NULL};
    for (gsize i = 0; i < G_N_ELEMENTS(functions); i++)
        g_string_append_printf(source, "long %s(long *p, void *q, long n) { %s }\n",
                               names[i] = functions[i].name, functions[i].source);
    write_file("a.c", source->str);
    expect(0, "%s -O2 -g -fno-tree-vectorize -shared -nostdlib a.c -o a.so", compilers[_i]);
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *path = g_build_filename(folder, "a.so", NULL);
    g_autoptr(GArray) profile = g_array_new(FALSE, FALSE, sizeof(ProfileRow));
    CellResults cell = {.profile = profile};
    g_autoptr(GArray) rows = cell.instructions =
        disassemble_functions(path, folder, names, &cell.outcome.architecture);
    for (guint i = 0; i < rows->len; i++)
        g_array_index(rows, Instruction, i).samples = 9;
    g_autoptr(MachineCode) code = machine_code_new(&cell, 1);
    guint loops = 0;
    for (guint i = 0; i < code->regions->len; i++)
        for (gsize j = 0; region_is_loop(code_region(code, i)) && j < G_N_ELEMENTS(functions); j++)
            if (strcmp(region_start(code, code_region(code, i))->symbol, names[j]) == 0) {
                check_loop(code, i, j);
                loops++;
            }
    ck_assert_uint_eq(loops, G_N_ELEMENTS(functions));
}
