#pragma once

#define OPTMATRIX_VERSION "0.1.0"
