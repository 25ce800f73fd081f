// What the counters say: more instructions or slower ones, and if slower, why.
#include "matrix/text/perf_stat.h"
#include "reports/analysis/counts.h"
#include "reports/pages/figures.h"
#include "reports/pages/phrases.h"

#include <math.h>

enum { SUSPECT_COUNT = 3 };
// A miss costs 10 to 20 cycles on current CPUs.
#define MISS_CYCLES 15.0
// A relative change below this is no change.
#define STILL 0.01
// Parts of the cycles, or of their change.
#define MOST 0.75
#define HALF 0.5
#define REAL_PART 0.3
#define LITTLE 0.15

typedef struct {
    const char *name, *assumption;
    double base_cycles, cycles;
} Suspect;

static const char *say_summary(Document *document, const Counts *counts)
{
    const double front = counts->front_end_stalls / counts->cycles;
    const double back = counts->back_end_stalls / counts->cycles;
    const double misses = MISS_CYCLES * counts->branch_misses / counts->cycles;
    const double stalled = fmax(front, back);
    const char *end = stalled == back ? "back" : "front";
    const char *text = say(document, "IPC is %.2f.", counts->instructions / counts->cycles);
    if (stalled >= HALF && !(fmin(front, back) >= HALF && !isnan(front + back)))
        text = say(document, "%s The run is %s-end bound: %.0f%% of its cycles stalled there.",
                   text, end, 100 * stalled);
    else if (stalled >= LITTLE && !isnan(front + back))
        text =
            say(document, "%s The front end stalled in %.0f%% of cycles, the back end in %.0f%%.",
                text, 100 * front, 100 * back);
    else if (stalled >= LITTLE)
        text =
            say(document, "%s The %s end stalled in %.0f%% of cycles.", text, end, 100 * stalled);
    if (misses >= LITTLE && misses <= 1)
        text = say(document, "%s At %.0f cycles each, branch misses would take %.0f%% of cycles.",
                   text, MISS_CYCLES, 100 * misses);
    return text;
}

// Cycles are instructions over IPC, so the logarithms of their ratios add up.
static double part_of_instructions(const CountPair *pair)
{
    return log(pair->after.instructions / pair->before.instructions) /
           log(pair->after.cycles / pair->before.cycles);
}

static const char *say_kind(const CountPair *pair)
{
    const gboolean grew = pair->after.cycles > pair->before.cycles;
    const double part = part_of_instructions(pair);
    if (part >= MOST)
        return grew ? "mainly more instructions" : "mainly fewer instructions";
    if (part <= 1 - MOST)
        return grew ? "mainly slower instructions" : "mainly faster instructions";
    return grew ? "both more instructions and slower ones"
                : "both fewer instructions and faster ones";
}

static const char *say_ipc(Document *document, const CountPair *pair)
{
    const double from = pair->before.instructions / pair->before.cycles;
    const double to = pair->after.instructions / pair->after.cycles;
    if (round(100 * from) == round(100 * to))
        return say(document, "IPC stayed at %.2f", to);
    return say(document, "IPC %s from %.2f to %.2f", to > from ? "rose" : "fell", from, to);
}

// `part` is the suspect's change over the change in cycles. Suspects overlap, so parts may add up
// to more than 1.
static const char *say_culprit(Document *document, const Suspect *suspect, double part)
{
    const gboolean grew = suspect->cycles > suspect->base_cycles;
    return say(document, "%s (%s) %s %s of the %s%s", suspect->name,
               say_ratio(document, suspect->cycles / suspect->base_cycles),
               *suspect->assumption ? "would account for" : "account for", say_part(document, part),
               grew ? "extra cycles" : "cycles saved", suspect->assumption);
}

static const char *say_suspects(Document *document, const Counts *before, const Counts *after)
{
    const Suspect suspects[SUSPECT_COUNT] = {
        {"front-end stalls", "", before->front_end_stalls, after->front_end_stalls},
        {"back-end stalls", "", before->back_end_stalls, after->back_end_stalls},
        {"branch misses", say(document, " at %.0f cycles a miss", MISS_CYCLES),
         MISS_CYCLES * before->branch_misses, MISS_CYCLES * after->branch_misses},
    };
    g_autoptr(GPtrArray) culprits = g_ptr_array_new();
    g_autoptr(GPtrArray) still = g_ptr_array_new();
    g_autoptr(GPtrArray) minor = g_ptr_array_new();
    for (const Suspect *suspect = suspects; suspect < suspects + SUSPECT_COUNT; suspect++) {
        const double part =
            (suspect->cycles - suspect->base_cycles) / (after->cycles - before->cycles);
        if (part >= REAL_PART)
            g_ptr_array_add(culprits, (gpointer)say_culprit(document, suspect, part));
        else if (part < LITTLE && fabs(suspect->cycles / suspect->base_cycles - 1) < STILL)
            g_ptr_array_add(still, (gpointer)suspect->name);
        else if (part < LITTLE)
            g_ptr_array_add(minor, (gpointer)suspect->name);
    }
    const char *text = "";
    if (culprits->len || minor->len)
        text = say(document, " %s%s.",
                   say_capitalised(document, say_list(document, culprits->len ? culprits : minor,
                                                      "and", SUSPECT_COUNT)),
                   culprits->len ? "" : " do not account for it");
    if (still->len)
        text = say(document, "%s %s did not move.", text,
                   say_capitalised(document, say_list(document, still, "and", SUSPECT_COUNT)));
    return text;
}

static const char *say_comparison(Document *document, const CountPair *pair)
{
    const double cycles = pair->after.cycles / pair->before.cycles;
    const char *facts =
        say(document, "cycles %s with instructions %s: %s", say_ratio(document, cycles),
            say_ratio(document, pair->after.instructions / pair->before.instructions),
            say_ipc(document, pair));
    if (fabs(cycles - 1) < STILL)
        return say(document, "%s.", facts);
    // More instructions bring more stalls and misses with them, which then explain nothing.
    return say(document, "%s, so the change is %s.%s", facts, say_kind(pair),
               part_of_instructions(pair) < MOST
                   ? say_suspects(document, &pair->before, &pair->after)
                   : "");
}

const char *say_counter_reading(Document *document, const GArray *before, const GArray *after)
{
    CountPair pair;
    if (!counts_pair(before, after, &pair))
        return NULL;
    const char *text =
        before ? say_comparison(document, &pair) : say_summary(document, &pair.after);
    return *pair.core ? say(document, "On `%s`, %s", pair.core, text)
                      : say_capitalised(document, text);
}

const char *say_counted(Document *document, const char *event, double count, double error,
                        double running)
{
    if (isnan(count))
        return "not counted";
    const char *text = say_count(document, count);
    if (perf_stat_is_time(event))
        text = say_seconds(document, count / 1e9);
    else if (count != floor(count) && count < 1000)
        text = say(document, "%.2f", count);
    if (!isnan(error))
        text = say(document, "%s +-%.2f%%", text, 100 * error);
    if (running < ALWAYS_COUNTED)
        text = say(document, "%s (%.*f%%)", text, running < 0.01 ? 2 : 0, 100 * running);
    return text;
}
