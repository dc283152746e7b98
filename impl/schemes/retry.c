#include "schemes/retry.h"

size_t oilproof_retry(size_t most, op_attempt *attempt, void *context) {
    for (size_t k = 0; k < most; k++)
        if (attempt(context, (uint8_t)k))
            return k + 1;
    return 0;
}
