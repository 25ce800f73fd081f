// Makes one folder read-only for a child and its descendants, through Landlock, which needs neither
// root nor namespaces.
//
// Landlock can only grant. So all that lies beside the folder, or beside one of its ancestors, is
// granted, and the child cannot make a new entry directly in an ancestor either.
#pragma once

// Returns a descriptor for write_guard_enter, or -1 before Linux 5.19 or where Landlock is off.
// `writable` may lie within `folder`.
int write_guard_new(const char *folder, const char *writable);
// In a new process, before its exec. Does nothing for -1.
void write_guard_enter(int guard);
