/* The leaves that are borrowed from avx2 work on 256 bits, with GFNI. */
#include "gfni/multiply.h"
