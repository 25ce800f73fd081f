// The questions that finders ask of a site.
#pragma once

#include "matrix/diagnosis/rules/rule.h"

// The operations of one side that are of some kind.
typedef struct {
    guint count;
    double stall;   // the time spent waiting for them, and in what they call
    double spread;  // their part of their blocks' time, by count: what many cheap ones cost
    double density; // `spread` over the side's time
    const Operation *hottest;
} Weight;

void weight_add(Weight *weight, const SiteSide *side, const Operation *operation);
// Those with any of the classes.
Weight weigh(const SiteSide *side, guint classes);
// Only those on lines where `other` runs none.
Weight weigh_new(const SiteSide *side, const SiteSide *other, guint classes);
enum { ANY_CLASS = 0 };
guint count_on_line(const SiteSide *side, guint classes, guint source_line);
// Whether the cell's share of them is several times the base's.
gboolean weight_is_new(Weight cell, Weight base);

// The time that the cell's longer chain from iteration to iteration accounts for; 0 unless it is
// longer. Sets the two lengths, for the same work as one iteration of the cell's.
double chain_time(const Site *site, gint64 *before, gint64 *after);
// The same, if one of those classes is on that chain and none is on the base's.
double chain_time_through(const Site *site, guint classes);

// The branch that closes the operation's loop; itself outside any.
const Operation *loop_end(const MachineCode *code, const Operation *operation);
// NULL when the cell's compiler said nothing on the topic that matches.
const Remark *find_remark(const CellResults *cell, RemarkTopic topic, const char *function,
                          const char *pattern, const char *also);
