#pragma once

#include "matrix/search/found.h"
