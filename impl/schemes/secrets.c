/* The two things that are done to a secret without computing on it: wiping and publishing. */
#include <string.h>

#include "kernels/kernels.h"
#include "schemes/secrets.h"

#ifdef OILPROOF_VALGRIND
#include <valgrind/memcheck.h>
#else
#define VALGRIND_MAKE_MEM_DEFINED(bytes, length) ((void)(bytes), (void)(length))
#endif

void oilproof_wipe(void *bytes, size_t length) {
    if (bytes)
        memset(bytes, 0, length);
    __asm__ volatile("" : : "r"(bytes) : "memory");
}

OP_CALLED uint8_t oilproof_publish(uint8_t flag) {
    VALGRIND_MAKE_MEM_DEFINED(&flag, 1);
    return flag;
}

void op_declassify(const void *bytes, size_t length) { VALGRIND_MAKE_MEM_DEFINED(bytes, length); }
