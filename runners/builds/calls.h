// The compiler's real command lines in a finished build, less the instrumenting ones.
#pragma once

#include "runners/builds/build.h"
#include "runners/process/child.h"

typedef struct {
    char *folder; // where it ran
    char **argv;
    char **environment; // on top of the tool's own; see ChildSpec
    char *report;       // the file in which it listed what it read, or NULL
    char *messages;     // what it printed; only a project's calls keep that apart
} Call;

// Copies all three.
Call *call_new(const char *folder, const char *const *argv, const char *const *environment);
DEFINE_FREE(Call, call_free, folder, argv, environment, report, messages)
// To run it as a child. It borrows from `call`.
ChildSpec call_spec(const Call *call, const char *log_path, double timeout_seconds);

// What every compiler and linker of a build runs with; see ChildSpec.
char **calls_environment(const Build *build);
// Call, in order. Under BOLT they are its base's, and wrote into that one's folder.
GPtrArray *calls_of_build(const Build *build);
gboolean call_links(const Call *call);
// Whether the word at `word`, which is in its argv, is a file to compile.
gboolean call_is_source(const Call *call, char *const *word);
gboolean call_has_language(const Call *call, Language language);
guint call_count_sources(const Call *call);
// The absolute paths of the sources, objects and libraries among its words.
GPtrArray *call_inputs(const Call *call);
// The absolute path that it wrote; NULL when that is not plain.
char *call_output(const Call *call);
// The absolute path of the object that it made of `source`; NULL when it also linked.
char *call_object(const Call *call, const char *source);
// What follows its -o, or NULL. Borrowed.
const char *call_typed_output(const Call *call);
// Whether that is the file at `path`, by whatever link.
gboolean call_wrote(const Call *call, const char *path);
// Its words without any that name an output, and with `source` as its only input.
char **call_variation(const Call *call, const char *source);
