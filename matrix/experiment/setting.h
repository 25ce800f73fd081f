// The adapter for libconfig: typed look-ups whose errors start with the file and line.
// A missing key leaves the output as it was. Strings and lists handed out belong to the caller.
#pragma once

#include "matrix/error.h"
#include "matrix/experiment/source_text.h"

#include <libconfig.h>

typedef struct {
    config_t config;
    SourceText *source;
} SettingFile;

SettingFile *setting_file_read(const char *path, GError **error);
void setting_file_free(SettingFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SettingFile, setting_file_free)

// "file:line", borrowed from the file.
const char *setting_origin(const config_setting_t *setting);
// As fail_input, with the origin before it.
#define setting_error(error, setting, ...)                                                         \
    (fail_input(error, __VA_ARGS__), fail_at(error, setting_origin(setting)))
// The member called `key`, else the group itself: the best place to blame.
const config_setting_t *setting_place(const config_setting_t *group, const char *key);
guint setting_count(const config_setting_t *setting);
// The elements of a list, or anything else alone: where a list is wanted, one item will do.
GPtrArray *setting_items(const config_setting_t *setting);

// Fails unless `setting` is a group that has only `known` keys.
gboolean setting_check_group(const config_setting_t *setting, const char *what,
                             const char *const *known, GError **error);
gboolean setting_string(const config_setting_t *group, const char *key, char **text,
                        GError **error);
// One string, or a list of them.
gboolean setting_strings(const config_setting_t *group, const char *key, char ***texts,
                         GError **error);
// Like setting_strings, then split as a shell would.
gboolean setting_words(const config_setting_t *group, const char *key, char ***words,
                       GError **error);
// A number or string as it would be typed on the command line; a list is joined by commas.
char *setting_as_text(const config_setting_t *setting, GError **error);
