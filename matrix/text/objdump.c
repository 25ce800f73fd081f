#include "matrix/text/objdump.h"

#include <string.h>

// "R_X86_64_PLT32 memcpy-0x4" names memcpy.
static const char *cut_out_symbol(char *relocation)
{
    char *addend = g_strrstr(relocation, "0x");
    if (addend && (addend[-1] == '+' || addend[-1] == '-'))
        addend[-1] = '\0';
    return g_strchug(relocation + strcspn(relocation, " "));
}

GArray *objdump_parse(char *listing)
{
    GArray *instructions = g_array_new(FALSE, FALSE, sizeof(ListedInstruction));
    const char *symbol = "";
    for (char *line; (line = strsep(&listing, "\n"));) {
        char *rest = NULL;
        const guint64 address = g_ascii_strtoull(g_strdelimit(line, "\t", ' '), &rest, 16);
        if (rest == line)
            continue;
        if (g_str_has_prefix(rest, " <") && g_str_has_suffix(rest, ">:")) {
            rest[strlen(rest) - strlen(">:")] = '\0';
            symbol = rest + strlen(" <");
        } else if (g_str_has_prefix(rest, ": ")) {
            char *text = g_strstrip(rest + 1);
            if (!g_str_has_prefix(text, "R_"))
                g_array_append_vals(instructions, &(ListedInstruction){address, symbol, text, NULL},
                                    1);
            else if (instructions->len)
                g_array_index(instructions, ListedInstruction, instructions->len - 1).relocated =
                    cut_out_symbol(text);
        }
    }
    return instructions;
}
