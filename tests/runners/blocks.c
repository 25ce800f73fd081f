// Finding a timed program's hot blocks in other code.
#include "runners/reduce/blocks.h"
#include "tests/support/listings.h"
#include "tests/test.h"

#define LOOP(body)                                                                                 \
    "f:; 3 100 paddd %xmm1,%xmm0;" body "2 100 add $0x10,%rdi; 2 100 jne @0; 9 0 ret;"

// What some of these instructions do shows only from the code around them.
static const char *const loops[] = {
    LOOP("3 100 pxor %xmm0,%xmm2;"),
    LOOP("3 100 xorpd %xmm0,%xmm2;"),
    LOOP("3 100 movaps %xmm0,0x10(%rsp); 3 100 movaps 0x10(%rsp),%xmm3;"),
};

TEST_EACH(a_hot_block_is_found_in_its_own_code_and_in_no_other, loops)
{
    g_auto(MadePair) pair = made_pair_new("elf64-x86-64", (MadeCell){.listing = loops[_i]},
                                          (MadeCell){.listing = LOOP("3 900 pand %xmm0,%xmm2;")});
    const Contrast *contrast = pair.diagnosis->contrast;
    g_autoptr(GArray) first = indexes_new();
    cell_list_add(first, 0);
    g_autoptr(GVariant) blocks = blocks_describe(contrast->base_code, first);
    g_autofree char *own = blocks_find(blocks, contrast->base_code);
    g_autofree char *other = blocks_find(blocks, contrast->cell_code);
    ck_assert_ptr_nonnull(own);
    ck_assert_ptr_null(other);
}
