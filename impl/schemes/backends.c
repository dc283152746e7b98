/* The choice of a back end. */
#include "backends.inc"
#include "schemes/scheme.h"

#define DECLARE(name, number, runs) extern const op_kernels oilproof_##name##_kernels;
#define CHOOSE(name, number, runs)                                    \
    if ((backend == number || backend == OILPROOF_FASTEST) && (runs)) \
        chosen = &oilproof_##name##_kernels;

OP_BACKENDS(DECLARE)

OP_CALLED const op_kernels *oilproof_kernels_of(oilproof_backend backend) {
    const op_kernels *chosen = NULL;
    OP_BACKENDS(CHOOSE)
    return chosen;
}

int oilproof_has_backend(oilproof_backend backend) { return oilproof_kernels_of(backend) != NULL; }
