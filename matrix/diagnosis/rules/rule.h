// A rule recognises one kind of change at a Site, and says how much of the site's growth that
// accounts for.
#pragma once

#include "matrix/diagnosis/builds.h"
#include "matrix/diagnosis/contrast.h"

// What a finder saw.
typedef struct {
    double time; // that it accounts for; anything beyond the site's growth is ignored
    // The cell's instruction that shows it. Evidence that is only a count has none, and is placed
    // at the site's hottest loop.
    const Operation *at;
    const char *function, *file; // where that is not the function of `at`
    const char *other, *word;    // these and the counts are for the rule's sentence
    gint64 before, after;
} Evidence;

// Whether the change is there, which must not depend on whether the site grew.
typedef gboolean Finder(const Site *site, Evidence *evidence);

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order in which a row reads.
struct Rule {
    Finder *find;
    // With {function}, {other}, {word}, {instruction}, {at} for " at FILE:LINE", {before} and
    // {after}.
    const char *sentence;
    const char *as_effect; // the sentence after a root, where that differs
    const char *title;
    guint leads_to; // the kinds that may follow from it
    // It needs no time of its own to be the root of what follows from it.
    gboolean is_decision;
    CauseKind tried_before; // where it must not be tried with the other rules of its own kind
    RemarkTopic topic;
    const char *slow_says, *fast_says; // regular expressions for a remark that explains it
    guint gains, loses;                // InstructionClass: what a test can look for in the assembly
};

// For CauseType.rules.
#define RULES(...) ((const Rule[]){__VA_ARGS__, {0}})

// What may follow from keeping values across a call, and from a call in general.
#define EFFECTS_OF_SAVING (CAUSES(SPILLS) | CAUSES(DEPENDENCY) | CAUSES(STORE_FORWARDING))
#define EFFECTS_OF_CALL (EFFECTS_OF_SAVING | CAUSES(LOST_VECTORS) | CAUSES(LOST_HOISTING))

// What may follow when a function no longer knows its arguments.
#define EFFECTS_OF_ARGUMENTS                                                                       \
    (CAUSES(INDIRECT_CALL) | CAUSES(DIVISION) | CAUSES(LIBRARY_CALL) |                             \
     CAUSES(STRING_INSTRUCTION) | CAUSES(LOST_VECTORS) | CAUSES(LOST_HOISTING) |                   \
     CAUSES(INDIRECT_JUMP))

// For CauseType.caused_by and prevented_by.
#define STRICT_MATH "-frounding-math -fno-fast-math"
#define LOOSE_MATH "-Ofast -f*-math -funsafe-math-* -fno-math-errno -ffinite-math-only -fcx-*"
#define MORE_INSTRUCTIONS "-march=* -msse* -mavx* -mfma -mpopcnt"
// For CauseType.passes.
#define VECTORISERS "tree-(vect|slp)|loop-vectorize|slp-vectorizer"

// Cause: the root of the site's growth and then what follows from it, or none. `loss` is the time
// that the shares are of.
GArray *rules_explain(const Site *site, double loss);

// The finders that those of other files build on.
Finder find_hoisted_call, find_division, find_blocked_load, find_spills;

// The questions that finders ask of a site.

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
// Those that pass a test.
Weight weigh_if(const SiteSide *side, gboolean (*test)(const Operation *));
// Only those on lines where `other` runs none.
Weight weigh_new(const SiteSide *side, const SiteSide *other, guint classes);
enum { ANY_CLASS = 0 };
guint count_on_line(const SiteSide *side, guint classes, guint source_line);
// Whether the cell's share of them is several times the base's.
gboolean weight_is_new(Weight cell, Weight base);

// The time that the cell's longer chain from iteration to iteration accounts for; 0 unless it is
// longer. Sets the counts of `cycles` to the two lengths, for the same work as one iteration of the
// cell's.
double chain_time(const Site *site, Evidence *cycles);
// The same, if one of those classes is on that chain and none is on the base's.
double chain_time_through(const Site *site, guint classes);

// The branch that closes the operation's loop; itself outside any.
const Operation *loop_end(const MachineCode *code, const Operation *operation);
// NULL when the cell's compiler said nothing on the topic that matches.
const Remark *find_remark(const CellResults *cell, RemarkTopic topic, const char *function,
                          const char *pattern, const char *also);
