#include "runners/search/passes/pipeline.h"

static void pass_free(gpointer data)
{
    Pass *pass = data;
    extra_free(pass->without);
    g_clear_pointer(&pass->with, extra_free);
    g_free(pass);
}

GPtrArray *pass_list_new(void)
{
    return g_ptr_array_new_with_free_func(pass_free);
}

Pass *pass_list_add(GPtrArray *passes, const char *name, Extra *without)
{
    Pass *pass = g_new0(Pass, 1);
    *pass = (Pass){.name = g_intern_string(name), .without = without};
    g_ptr_array_add(passes, pass);
    return pass;
}
