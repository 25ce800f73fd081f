// libpfm4 encodes for any CPU, so these need no such hardware. The codes are the vendors' own.
#include <linux/perf_event.h>

#include "runners/perf/encoding.h"
#include "tests/test.h"

static const struct {
    const char *name;
    guint64 code;
} events[] = {
    {"skl::INST_RETIRED:ANY_P:u", 0x00c0},
    {"skl::IDQ_UOPS_NOT_DELIVERED:CORE:u", 0x019c},
    {"amd64_fam17h_zen2::RETIRED_INSTRUCTIONS:u", 0x00c0},
    {"amd64_fam19h_zen3::RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED:u", 0x00c3},
    {"r00c0:u", 0x00c0},
};

TEST_EACH(zen_and_skylake_events_have_their_codes, events)
{
    if (strcmp(sh("uname -m").out, "x86_64\n") != 0)
        skip("libpfm4 knows these CPUs only on x86-64");
    g_setenv("LIBPFM_ENCODE_INACTIVE", "1", TRUE);
    struct perf_event_attr attr = {0};
    ck_assert_pstr_eq(encoding_find(events[_i].name, &attr, sizeof attr), NULL);
    ck_assert_uint_eq(attr.type, PERF_TYPE_RAW);
    ck_assert_uint_eq(attr.config & 0xffff, events[_i].code);
    ck_assert(attr.exclude_kernel && !attr.exclude_user);
}
