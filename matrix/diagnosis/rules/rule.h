// A rule recognises one kind of change at a Site, and says how much of the site's growth that
// accounts for.
#pragma once

#include "matrix/diagnosis/builds.h"

// Whether the change is there, which must not depend on whether the site grew.
typedef gboolean Finder(const Site *site, Evidence *evidence);

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order in which a row reads.
struct Rule {
    Finder *find;
    // With {function}, {other}, {word}, {replaced} for a word that is a name, {instruction},
    // {partner}, {at} for " at FILE:LINE", {before}, {after}, {has} for "executes" where those were
    // counted, and {unit} for " an iteration" where those two are for one.
    const char *sentence;
    const char *as_effect; // the sentence after a root, where that differs
    const char *title;
    guint leads_to; // the kinds that may follow from it
    // It needs no time of its own to be the root of what follows from it.
    gboolean is_decision;
    guint counted;    // InstructionClass: it is refuted unless more of these are executed
    gboolean is_work; // it costs by the instructions that it adds, so counts bound its time
    gboolean needs_counts;
    const char *aimed, *passes; // as in a CauseType, where they hold for this rule alone
    CodeEdit edit;              // that takes it out of the program
    CauseKind tried_before;     // where it must not be tried with the other rules of its own kind
    RemarkTopic topic;
    const char *slow_says, *fast_says; // regular expressions for a remark that explains it
    guint gains, loses;                // InstructionClass: what a test can look for in the assembly
};

// Whether it blames the form that the back end gave to an instruction.
static inline gboolean rule_blames_selection(const Rule *rule)
{
    return rule->edit == EDIT_CLEAR_FIRST || rule->edit == EDIT_AS_PARTNER;
}

// An instruction with this latency is a slow one.
enum { LEAST_SLOW_CYCLES = 10 };

// For CauseType.rules.
#define RULES(...) ((const Rule[]){__VA_ARGS__, {0}})

// What may follow from keeping values across a call, and from a call in general.
#define EFFECTS_OF_SAVING (CAUSES(SPILLS) | CAUSES(DEPENDENCY) | CAUSES(STORE_FORWARDING))
#define EFFECTS_OF_CALL                                                                            \
    (EFFECTS_OF_SAVING | CAUSES(LOST_VECTORS) | CAUSES(LOST_HOISTING) | CAUSES(ALLOCATION))

// What may follow when a function no longer knows its arguments.
#define EFFECTS_OF_ARGUMENTS                                                                       \
    (CAUSES(INDIRECT_CALL) | CAUSES(DIVISION) | CAUSES(LIBRARY_CALL) |                             \
     CAUSES(STRING_INSTRUCTION) | CAUSES(LOST_VECTORS) | CAUSES(LOST_HOISTING) |                   \
     CAUSES(INDIRECT_JUMP))

// For CauseType.caused_by and prevented_by.
#define STRICT_MATH "-frounding-math -fno-fast-math"
#define LOOSE_MATH "-Ofast -f*-math -funsafe-math-* -fno-math-errno -ffinite-math-only -fcx-*"
#define MORE_INSTRUCTIONS "-march=* -msse* -mavx* -mfma -mpopcnt"
// For CauseType.aimed.
#define VECTOR_FLAGS "vect|slp"
// For CauseType.passes.
#define VECTORISERS "tree-(vect|slp)|loop-vectorize|slp-vectorizer"

// Cause: every change that a rule finds at the site, in the order of preference. `loss` is the
// time that the shares are of.
GArray *rules_find(const Site *site, double loss);
// Cause: the root of a site's growth and then what goes with it, or none. `standing` are pointers
// to those of its changes that are not refuted, and the site has `share` of the loss.
GArray *rules_explain(const GPtrArray *standing, double share);
// A regular expression for the passes that are known for such a cause, or NULL.
const char *cause_passes(const Cause *cause);
// Whether the pass is one of those. GCC's may have the number of a run at its end.
gboolean cause_suspects_pass(const Cause *cause, const char *pass);
// Whether the flags act on that very change.
gboolean cause_is_aimed_at(const Cause *cause, const char *flags);
// Whether one change may bring the other about.
gboolean cause_leads_to(const Cause *cause, const Cause *effect);
// Sets its remark, if a compiler said something of it that the other did not.
void cause_find_remark(Cause *cause);
gboolean cell_has_remark(const CellResults *side, const Remark *wanted);
// Makes `operation` the one instruction that the cause names.
void cause_narrow(Cause *cause, const Operation *operation);

// The finders that those of other files build on.
Finder find_hoisted_call, find_division, find_string_instruction, find_blocked_load, find_spills;

// The questions that finders ask of a site.

// The operations of one side that are of some kind.
typedef struct {
    guint count;
    double stall;   // the time spent waiting for them, and in what they call
    double spread;  // their part of their blocks' time, by count: what many cheap ones cost
    double density; // `spread` over the side's time
    double executed;
    const Operation *hottest;
} Weight;

void weight_add(Weight *weight, const SiteSide *side, const Operation *operation);
// Those with any of the classes.
Weight weigh(const SiteSide *side, guint classes);
// Those that pass a test.
Weight weigh_if(const SiteSide *side, gboolean (*test)(const Operation *));
// Only those on lines where `other` runs none.
Weight weigh_new(const SiteSide *side, const SiteSide *other, guint classes);
guint count_on_line(const SiteSide *side, guint classes, guint source_line);
// Its mispredicted branches, as simulated.
double side_missed(const SiteSide *side);
// The cell's time there, less that in libraries.
double site_own_time(const Site *site);
// Adds it to those that the evidence names. The one with most time comes first, and is `at`.
void evidence_name(Evidence *evidence, const Operation *operation);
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
