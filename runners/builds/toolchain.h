// A compiler as it is installed here: its family, its identity and the tools that go with it.
#pragma once

#include "matrix/experiment/recipe.h"
#include "matrix/owner.h"

typedef struct Family Family;

typedef struct {
    const Family *family;
    int major;
    const char *name;    // its family's: "gcc"
    const char *version; // "gcc version 12.2.0 (Debian 12.2.0-14)"
    char *identity;      // changes when any part of the compiler does
    char *folder;        // where it runs
    char **query;        // the driver, with the flags that tell it where its parts are
    char **drivers[LANGUAGE_FORTRAN + 1];
    char **variables;    // of the environment, that it reads if it is a script
    GHashTable *answers; // what it said to each option
    char *home;          // Clang: the real folder of its programs, or NULL
    char *profdata;      // Clang: the llvm-profdata of its version, or NULL
    char *lld_flag;      // Clang: selects the LLD of its version, or NULL
} Toolchain;

DEFINE_FREE(Toolchain, toolchain_free, identity, folder, query, drivers[LANGUAGE_NONE],
            drivers[LANGUAGE_C], drivers[LANGUAGE_CXX], drivers[LANGUAGE_FORTRAN], variables,
            answers, home, profdata, lld_flag)

// Each compiler is probed once; see toolchains_find in family.h.
typedef GHashTable Toolchains;

Toolchains *toolchains_new(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toolchains, g_hash_table_unref)

// What the driver prints for `option`, without the newline; NULL when it fails.
char *toolchain_ask(const Toolchain *toolchain, const char *option);
// The absolute path of a command that is typed in `folder`; NULL when there is none.
char *toolchain_find_program(const char *name, const char *folder);
// The absolute path of one of its programs, such as "cc1"; NULL when there is none.
char *toolchain_program(const Toolchain *toolchain, const char *name);
// The CPU that "native" means to it. Interned; NULL when it will not say.
const char *toolchain_native(const Toolchain *toolchain);
// Where it looks for headers and libraries when no flag says.
GPtrArray *toolchain_search_folders(const Toolchain *toolchain);
// The path of NAME or, as Debian names LLVM's tools, of the latest NAME-N; or NULL.
char *find_any_version(const char *name);
