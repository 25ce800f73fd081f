/* usage: prog SCRIPT SIZE   Calls the script's main(SIZE) and prints what it returns. */
#include "duktape.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static char script[1 << 16];
    FILE *file = argc == 3 ? fopen(argv[1], "r") : NULL;
    if (!file)
        return 2;
    const size_t size = fread(script, 1, sizeof script, file);
    fclose(file);

    duk_context *context = duk_create_heap_default();
    int failed = duk_peval_lstring(context, script, size);
    if (!failed) {
        duk_get_global_string(context, "main");
        duk_push_int(context, atoi(argv[2]));
        failed = duk_pcall(context, 1);
    }
    fprintf(failed ? stderr : stdout, "%s\n", duk_safe_to_string(context, -1));
    duk_destroy_heap(context);
    return failed;
}
