// Runs an Iteration's path several times over. Registers start with arbitrary numbers; sums are
// worked out, and any other result is a hash of its inputs. So two addresses come out close only
// where the code makes them so, even across calls.
#include "matrix/diagnosis/code/iteration.h"

#include <string.h>

enum {
    ITERATIONS = 7,
    LOAD_CYCLES = 4,
    UNKNOWN_CALL_CYCLES = 10,
    // A store this many instructions back has reached the cache.
    STORE_WINDOW = 128,
};

typedef struct {
    guint64 number;
    int writer; // an Execution, or NO_INDEX
} RegisterValue;

typedef struct {
    const Operation *operation;
    guint done;     // the cycle
    int waited_for; // the Execution that it waited for longest, or NO_INDEX
    gboolean falsely;
    guint64 address, stored;
} Execution;

typedef struct {
    RegisterValue values[REGISTER_COUNT];
} RegisterFile;

typedef struct {
    const Architecture *architecture;
    Iteration *iteration;
    RegisterFile now;
    gboolean ignores_merges;
    GArray *callers; // RegisterFile
    Execution *steps;
    guint count;
} Simulation;

static guint64 mix(guint64 a, guint64 b)
{
    const guint64 product = (a ^ (b + 0x9e3779b97f4a7c15U + (a << 6))) * 0xff51afd7ed558ccdU;
    return product ^ product >> 29;
}

static guint64 evaluate(const Simulation *simulation, Sum sum)
{
    const RegisterValue *values = simulation->now.values;
    const guint64 base = sum.base == NO_REGISTER ? 0 : values[sum.base].number;
    const guint64 index = sum.index == NO_REGISTER ? 0 : values[sum.index].number;
    return base + index * (guint64)sum.scale + (guint64)sum.offset;
}

static void wait_for(const Simulation *simulation, Execution *step, int writer, guint delay,
                     gboolean falsely)
{
    const guint ready = delay + (writer == NO_INDEX ? 0 : simulation->steps[writer].done);
    if (ready > step->done || (ready == step->done && step->waited_for == NO_INDEX)) {
        step->done = ready;
        step->waited_for = writer;
        step->falsely = falsely;
    }
}

// Returns the number that it loads.
static guint64 load(const Simulation *simulation, Execution *step)
{
    const Operation *operation = step->operation;
    for (guint i = simulation->count; i-- > 0 && simulation->count - i < STORE_WINDOW;) {
        const Execution *store = &simulation->steps[i];
        const guint64 into_store = step->address - store->address;
        if (!operation_is(store->operation, CLASS_STORE) ||
            (into_store >= store->operation->bytes &&
             store->address - step->address >= operation->bytes))
            continue;
        wait_for(simulation, step, (int)i, LOAD_CYCLES, FALSE);
        if (into_store < store->operation->bytes &&
            into_store + operation->bytes <= store->operation->bytes)
            return store->stored;
        g_hash_table_insert(simulation->iteration->blocked, (gpointer)operation,
                            (gpointer)store->operation);
        break;
    }
    return mix(step->address, 0);
}

static void write_registers(Simulation *simulation, Registers written, guint64 number)
{
    for (int i = 0; i < REGISTER_COUNT; i++)
        if (written & register_bit(i))
            simulation->now.values[i] = (RegisterValue){number, (int)simulation->count};
}

// What a function saves and restores comes back as it was.
static void leave_function(Simulation *simulation)
{
    if (simulation->callers->len == 0)
        return;
    const RegisterFile *caller =
        &g_array_index(simulation->callers, RegisterFile, simulation->callers->len - 1);
    for (int i = 0; i < REGISTER_COUNT; i++)
        if (simulation->architecture->preserved & register_bit(i))
            simulation->now.values[i] = caller->values[i];
    g_array_set_size(simulation->callers, simulation->callers->len - 1);
}

static void run(Simulation *simulation, const Operation *operation, const Operation *next)
{
    const Architecture *architecture = simulation->architecture;
    Execution step = {operation, 0, NO_INDEX, FALSE, evaluate(simulation, operation->address), 0};
    const gboolean copies = operation_is(operation, CLASS_MOVE),
                   loads = operation_is(operation, CLASS_LOAD);
    const gboolean enters =
        operation->callee != NO_INDEX && next->row->symbol != operation->row->symbol;
    guint64 number = loads ? load(simulation, &step) : 0;
    for (int i = 0; i < REGISTER_COUNT; i++) {
        const RegisterValue *value = &simulation->now.values[i];
        if (sum_registers(operation->address) & register_bit(i))
            wait_for(simulation, &step, value->writer, loads ? LOAD_CYCLES : 0, FALSE);
        if (!(operation->reads & ~(simulation->ignores_merges ? operation->merges : 0) &
              register_bit(i)))
            continue;
        wait_for(simulation, &step, value->writer, 0, (operation->merges & register_bit(i)) != 0);
        number += copies ? value->number : mix(value->number, operation->name);
    }
    step.done += operation->latency;
    step.stored = copies ? number : mix(number, operation->name);
    write_registers(simulation, operation->writes,
                    operation_is(operation, CLASS_SUM) ? evaluate(simulation, operation->result)
                                                       : step.stored);
    if (operation_is(operation, CLASS_CALL))
        g_array_append_val(simulation->callers, simulation->now);
    if (operation->stepped != NO_REGISTER)
        simulation->now.values[operation->stepped].number += (guint64)operation->step;
    const gboolean unknown = operation_is(operation, CLASS_ANY_CALL) && !enters;
    if (unknown) {
        step.done += UNKNOWN_CALL_CYCLES;
        write_registers(simulation, ~architecture->preserved, mix(simulation->count, 1));
    }
    if (unknown || operation_is(operation, CLASS_RETURN))
        leave_function(simulation);
    simulation->steps[simulation->count++] = step;
}

// The step that falls furthest behind from iteration to iteration is at the end of the longest
// chain.
static void find_chain(const Simulation *simulation)
{
    enum { SETTLED = 2 };
    Iteration *iteration = simulation->iteration;
    const guint length = iteration->path->len;
    int end = NO_INDEX;
    iteration->cycles = 1;

    for (guint i = simulation->count - length; i < simulation->count; i++) {
        const double cycles =
            ((double)simulation->steps[i].done - simulation->steps[i - SETTLED * length].done) /
            SETTLED;
        if (cycles > iteration->cycles) {
            iteration->cycles = cycles;
            end = (int)i;
        }
    }
    for (int i = end; i >= (int)(SETTLED * length); i = simulation->steps[i].waited_for) {
        const Execution *step = &simulation->steps[i];
        if ((guint)i >= simulation->count - SETTLED * length)
            continue;
        g_hash_table_add(iteration->chain, (gpointer)step->operation);
        iteration->false_link = step->falsely ? step->operation : iteration->false_link;
    }
}

// A step that a register holds comes out as some huge number, but the same one each time.
static void find_strides(const Simulation *simulation, guint64 *strides)
{
    const guint length = simulation->iteration->path->len;
    for (guint i = 0; i < length; i++) {
        const Execution *last = &simulation->steps[simulation->count - length + i],
                        *before = last - length, *earlier = before - length;
        const guint64 step = last->address - before->address;
        if (operation_is(last->operation, CLASS_LOAD | CLASS_STORE) &&
            step == before->address - earlier->address)
            strides[i] = MIN(step, 0 - step);
    }
}

static void simulate(Iteration *iteration, const Architecture *architecture,
                     gboolean ignores_merges)
{
    const guint length = iteration->path->len;
    g_autoptr(GArray) callers = g_array_new(FALSE, FALSE, sizeof(RegisterFile));
    g_autofree Execution *steps = g_new0(Execution, (gsize)ITERATIONS * length);
    Simulation simulation = {.architecture = architecture,
                             .iteration = iteration,
                             .ignores_merges = ignores_merges,
                             .callers = callers,
                             .steps = steps};
    for (guint i = 0; i < REGISTER_COUNT; i++)
        simulation.now.values[i] = (RegisterValue){mix(i, 2), NO_INDEX};
    for (guint i = 0; i < ITERATIONS * length; i++)
        run(&simulation, iteration->path->pdata[i % length],
            iteration->path->pdata[(i + 1) % length]);
    find_chain(&simulation);
    if (!ignores_merges)
        find_strides(&simulation, iteration->strides = g_new0(guint64, length));
}

void iteration_simulate(Iteration *iteration, const Architecture *architecture)
{
    // A false link matters only if the chain is clearly shorter without it.
    const double clearly = 1.25;
    simulate(iteration, architecture, FALSE);
    if (!iteration->false_link)
        return;
    g_autoptr(GHashTable) chain = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) blocked = g_hash_table_new(NULL, NULL);
    Iteration without = {.path = iteration->path, .chain = chain, .blocked = blocked};
    simulate(&without, architecture, TRUE);
    iteration->false_link =
        iteration->cycles >= clearly * without.cycles ? iteration->false_link : NULL;
}
