// A Fortran source can be compiled only after those whose modules it uses.
#pragma once

// Reorders `sources`, which are relative to `root`, no more than that takes.
void fortran_order_sources(char **sources, const char *root);
