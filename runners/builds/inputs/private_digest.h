// Digests of what may be secret. A plain digest of a short password gives it away to anyone who
// tries them all, so these depend on a random key, which is kept in the user's home and in no
// results folder.
#pragma once

// Of `value` under that `name`. The caller frees it.
char *private_digest(const char *name, const char *value);
