// What one instruction does, in terms that hold for every architecture. Only an Architecture reads
// objdump's text; loops, data flow and the rules read Operations.
//
// To add an architecture: write one file like aarch64.c, with its table of mnemonics and a reader
// of its operands, and list it in architecture.c.
#pragma once

#include "matrix/results/records.h"

typedef enum {
    CLASS_NOP = 1 << 0,
    CLASS_MOVE = 1 << 1, // copies, and computes nothing
    CLASS_LOAD = 1 << 2,
    CLASS_STORE = 1 << 3,
    CLASS_SUM = 1 << 4, // it writes `result` to one register
    CLASS_MULTIPLY = 1 << 5,
    CLASS_FLOAT_ADD = 1 << 6,
    CLASS_DIVISION = 1 << 7,
    CLASS_SELECT = 1 << 8, // chooses a value without a branch
    CLASS_STRING = 1 << 9,
    CLASS_VECTOR = 1 << 10,
    CLASS_BRANCH = 1 << 11, // conditional
    CLASS_JUMP = 1 << 12,
    CLASS_CALL = 1 << 13,
    CLASS_RETURN = 1 << 14, // or traps
    CLASS_INDIRECT = 1 << 15,
    CLASS_SAVE = 1 << 16,             // pushes or pops a register
    CLASS_CONDITIONAL_MOVE = 1 << 17, // the plainest select
    CLASS_PACKED_LOGIC = 1 << 18,     // of a whole register, which may hold a vector or one number

    // These depend on the code around it, and are no concern of an Architecture.
    CLASS_SPILL = 1 << 19,        // stores a register in a fixed stack slot
    CLASS_RELOAD = 1 << 20,       // reads such a slot
    CLASS_INVARIANT = 1 << 21,    // does the same on every iteration of its loop
    CLASS_LIBRARY_CALL = 1 << 22, // to another object, or to the compiler's own run-time code
    CLASS_INTERPOSED = 1 << 23,   // through the PLT, to a function of the same object
    CLASS_TAIL_CALL = 1 << 24,
    CLASS_ANY_CALL = CLASS_CALL | CLASS_TAIL_CALL,
    CLASS_STACK = CLASS_SPILL | CLASS_RELOAD | CLASS_SAVE,
    CLASS_ANY = 1 << 25, // every instruction has it
} InstructionClass;

// A bit for each, numbered as the Architecture likes. The condition flags are one of them.
typedef guint64 Registers;
enum { NO_REGISTER = -1, REGISTER_COUNT = 64 };

// base + index * scale + offset
typedef struct {
    int base, index, scale;
    gint64 offset;
} Sum;

typedef struct {
    guint classes; // InstructionClass
    guint name;    // a hash of the mnemonic
    guint latency; // in cycles, roughly, without that of a load
    guint vector_bits;
    Registers reads; // not counting those of `address`
    Registers writes;
    Registers merges; // those of `reads` that only the hardware needs: a false dependency
    Sum address;      // of a load or a store
    guint bytes;      // how many it loads or stores
    Sum result;
    int stepped, step; // a pointer that it also moves, as a push does, and by how much
    gint64 target;     // of a direct jump or call

    // MachineCode fills in the rest.
    const Instruction *row;
    guint block;
    guint source_line;       // a hash of its source line
    const char *target_name; // interned, without "@plt"
    int callee;              // the region at which that function starts, or NO_INDEX
    double executed, taken;  // how often it ran, and how often it jumped; 0 unless counted
    double time;             // sampled here
    double stall;            // sampled just after it, which is where waiting for it shows
    double callee_time;      // spent outside the program on its behalf
} Operation;

// How an instruction treats its destination.
typedef enum {
    DESTINATION_WRITTEN,
    DESTINATION_UPDATED,
    DESTINATION_MERGED,
    DESTINATION_READ
} Destination;

enum { FLAGS_READ = 1, FLAGS_WRITTEN = 2 };

// A row of an architecture's table. The first that matches counts, and the last matches all.
typedef struct {
    const char *patterns; // globs, with spaces between
    guint classes, latency;
    Destination destination;
    guint flags;
    guint bytes; // of its memory operand, where its registers do not tell
} Mnemonic;

// How compilers write any instruction that has all of the classes: a regular expression for the
// start of its line. That of a call is followed by the callee's name.
typedef struct {
    guint classes;
    const char *pattern;
} Spelling;

// A way to take one stall out of a program, and leave all else as it is.
typedef enum {
    EDIT_NONE,
    EDIT_CLEAR_FIRST, // clears the register that it merges with
    EDIT_SPLIT_LOAD,  // loads in pieces of the size that its partner stored
    EDIT_AS_PARTNER,  // loads as its partner in the other build does
    EDIT_COPY_WHOLE,  // copies the whole register, where it extends a part
} CodeEdit;

// The text that replaces the operation, or NULL; sets `bytes` to a size that it will not exceed.
// It may overwrite `unused` registers.
typedef char *Editor(CodeEdit edit, const Operation *operation, const Operation *partner,
                     Registers unused, guint *bytes);
Editor x86_64_edit;

typedef struct {
    const char *format;          // as objdump names it
    const char *cpu, *llvm_name; // as in a target triple, and as LLVM calls its back end
    const Spelling *spellings;   // up to a row of zeros; other instructions go by their mnemonics
    // Fills in the first part of `operation`, from objdump's text of one instruction.
    void (*decode)(const char *text, Operation *operation);
    int stack_pointer, frame_pointer;
    Registers preserved; // by a call
    Registers arguments; // the first few
    Editor *edit;        // may be NULL
} Architecture;

extern const Architecture x86_64_architecture, aarch64_architecture;

// NULL for one that is only listed.
const Architecture *architecture_named(const char *format);
// All that can be known of an instruction without an `architecture` is where it jumps to.
Operation architecture_decode(const Architecture *architecture, const char *text);
// `known` remembers the answers, and starts as NULL.
const Mnemonic *mnemonic_find(const Mnemonic *table, GHashTable **known, const char *name);

static inline Registers register_bit(int number)
{
    return number == NO_REGISTER ? 0 : (Registers)1 << number;
}

static inline Registers sum_registers(Sum sum)
{
    return register_bit(sum.base) | register_bit(sum.index);
}

static inline Sum sum_of(int base, gint64 offset)
{
    return (Sum){base, NO_REGISTER, 1, offset};
}

// Whether it has any of the classes.
static inline gboolean operation_is(const Operation *operation, guint classes)
{
    return (operation->classes & classes) != 0;
}

static inline gboolean operation_is_indirect_call(const Operation *operation)
{
    return operation_is(operation, CLASS_ANY_CALL) && operation_is(operation, CLASS_INDIRECT);
}
