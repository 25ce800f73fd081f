// The scripts and other texts of the source tree. The Makefile builds them all in, so that the
// tool stays one file to copy or install.
//
//     ## ...          a note for maintainers, which is left out, as are shellcheck's directives
//     ## [NAME] ...   starts the part NAME, which ends at the next
//     . runners/X.sh  stands for the text of that file
#pragma once

// `path` is from the top of the tree. Of a file with parts, this is what comes before the first.
// Both return text that is never freed.
const char *embedded(const char *path);
const char *embedded_part(const char *path, const char *name);
