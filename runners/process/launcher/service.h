// A server: a job that runs on between requests, with all that it forks or leaves behind as a
// daemon. While it does, the launcher has no other children.
#pragma once

#include "runners/process/launcher/heat.h"

// Takes the job's strings.
void service_start(Job job);
// Carries out any other request about the server, and returns its reading as it then stands.
const Reading *service_answer(const Request *request);
// Returns when a request is there, and takes samples until then if they were asked for.
void service_wait(void);
