/* The one loop of every signer. The prover takes one try at any counter, and this loop apart. */
#ifndef OILPROOF_RETRY_H
#define OILPROOF_RETRY_H

#include "schemes/scheme.h"

/* The most tries of a signer that counts them in a byte, and of one that draws from a generator. */
enum { OP_COUNTER_TRIES = 255, OP_PRNG_TRIES = 127 };

/* Returns 0 to be tried again. All that a try hands on to the next is in `context`. */
typedef int op_attempt(void *context, uint8_t counter);

/* Tries the counters from 0 on. Returns how many it took, or 0 if `most` were not enough. */
size_t oilproof_retry(size_t most, op_attempt *attempt, void *context);

/* The same, where running out of tries is a failure. A try also stops when the work has failed. */
static inline size_t op_retry(op_work *work, size_t most, op_attempt *attempt, void *context) {
    const size_t tries = work->status ? 0 : oilproof_retry(most, attempt, context);
    op_check(work, tries != 0, OILPROOF_SIGNING_FAILED);
    return tries;
}

#endif
