// Lists of words as a shell sees them, and help with a mistyped one. Callers own every result.
#pragma once

#include <glib.h>

// For a GStrv that is only read.
#define WORDS(list) ((const char *const *)(list))

// Splits as a shell would, without expanding anything. Blank text is an empty list.
char **words_split(const char *text, GError **error);
// Quotes only where a shell would need it.
char *word_quote(const char *word);
// Appends a line that sets a shell variable. NULL is the empty word.
void word_assign(GString *script, const char *name, const char *word);
char *words_join(const char *const *words);
// These copy the words, and take a NULL list for an empty one.
void words_append(char ***list, const char *word);
void words_add(char ***list, ...) G_GNUC_NULL_TERMINATED;
void words_extend(char ***list, const char *const *more);
char **words_concat(const char *const *first, const char *const *second);
// As words_append, but the list then owns `word`.
void words_take(char ***list, char *word);
// Frees `word`, which may be NULL, and returns it interned.
const char *word_intern(char *word);
// A table that owns its keys, which are strings. `free_value` may be NULL.
GHashTable *word_table_new(GDestroyNotify free_value);
// A block has the words one after another, each with a NUL after it.
char **words_of_block(const char *block, gsize size);
GString *words_to_block(const char *const *words);
// For a comment in a script: each control character becomes an escape, such as \n.
char *word_on_one_line(const char *word);

// `word`, shortened, with whatever is awkward in a file name replaced. Several words may give the
// same name; the three below do not, even on a disk that ignores case.
char *word_as_file_name(const char *word);
// That name, then a digest of `identity`.
char *file_name_with_digest(const char *word, const char *identity);
// For one of the words in `all`, whatever their order. It has a digest only where it needs one.
char *file_name_among(const char *word, const char *const *all);
// With `ending`, and before that a number if the name is among those `taken`.
char *file_name_unused(const char *word, const char *ending, const char *const *taken);

// Borrowed from `known`; NULL when nothing is close.
const char *word_nearest(const char *word, const char *const *known);
// "did you mean 'x'?", or the whole choice when nothing is close.
char *word_suggest(const char *word, const char *const *known);
// What is left of `path` below `folder`: "" for the folder itself, NULL for a path elsewhere.
// Both are canonical. Borrowed.
const char *path_within(const char *path, const char *folder);
// A command that is to run elsewhere: each word that is a relative path from `folder`, or a -B
// with one, is made absolute.
char **words_anchor(const char *const *words, const char *folder);
