/* The loop of retry.h. */
#include "schemes/retry.h"

OP_CALLED size_t oilproof_retry(size_t most, op_attempt *attempt, void *context) {
    for (size_t k = 0; k < most; k++)
        if (attempt(context, (uint8_t)k))
            return k + 1;
    return 0;
}
