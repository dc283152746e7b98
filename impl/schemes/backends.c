/* The choice of a back end, and of the keystream that goes with it. */
#include "backends.inc"
#include "schemes/scheme.h"

#define DECLARE(name, number, runs, bits) extern const op_kernels oilproof_##name##_kernels;
OP_BACKENDS(DECLARE)

#define IS_CHOSEN(number, runs) ((backend == number || backend == OILPROOF_FASTEST) && (runs))

OP_CALLED const op_kernels *oilproof_kernels_of(oilproof_backend backend) {
    const op_kernels *chosen = NULL;
#define KERNELS(name, number, runs, bits) \
    if (IS_CHOSEN(number, runs))          \
        chosen = &oilproof_##name##_kernels;
    OP_BACKENDS(KERNELS)
    return chosen;
}

int oilproof_has_backend(oilproof_backend backend) { return oilproof_kernels_of(backend) != NULL; }

#ifdef __x86_64__
#include <cpuid.h>

/* Clang 14's __builtin_cpu_supports does not know VAES. */
static int has_vaes;

static __attribute__((constructor)) void look_for_vaes(void) {
    unsigned eax, ebx, ecx, edx;
    has_vaes = __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && ecx & bit_VAES;
}

OP_CALLED op_keystream *oilproof_keystream_of(oilproof_backend backend) {
    int widest = 0;
#define WIDEST(name, number, runs, bits) \
    if (IS_CHOSEN(number, runs))         \
        widest = bits;
    OP_BACKENDS(WIDEST)
    if (!widest || !has_vaes || !__builtin_cpu_supports("aes"))
        return NULL;
    return widest == 512 ? oilproof_vaes_keystream_512 : oilproof_vaes_keystream_256;
}
#else
op_keystream *oilproof_keystream_of(oilproof_backend backend) {
    (void)backend;
    return NULL;
}
#endif
