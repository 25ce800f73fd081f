// A task reads the experiment file again on its node, perhaps hours later. Its ticket names its
// workload, and proves that the file still says what it said when the task was submitted.
#pragma once

#include "matrix/experiment/experiment.h"

// A ticket is this digest, a colon and the workload's index.
char *ticket_digest(const Experiment *experiment);
// Leaves the ticket's workload alone in the experiment, and gives the index that it had.
gboolean ticket_redeem(const char *ticket, Experiment *experiment, guint *index, GError **error);
// Also digests sources, inputs and compilers. Nothing else of the submitting host counts, since
// it measures nothing.
char *ticket_fingerprint(const Experiment *experiment);
