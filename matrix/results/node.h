#pragma once

#include "matrix/results/results.h"
