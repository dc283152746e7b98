/* Telling a damaged secret key from a sound one. No branch or address depends on a key's bytes,
 * and only the verdict becomes public. docs/formats.md says what each format lets a check see. */
#ifndef OILPROOF_DAMAGE_H
#define OILPROOF_DAMAGE_H

#include "schemes/scheme.h"

/* Each returns a secret 1 or 0. Bytes are blank if some 16 in a row repeat their first 4. */
uint8_t op_blank(const uint8_t *bytes, size_t length);
uint8_t op_differ(const uint8_t *a, const uint8_t *b, size_t length);

/* Records OILPROOF_BAD_KEY if a secret key of the right length is damaged. Returns whether all is
 * well so far. It costs up to a key generation. */
int op_check_secret_key(op_work *work, const uint8_t *sk);

/* The same, but only if the key's seeds are blank, so that every signature can afford it. Vinegar
 * comes from the seed, and one signature under a seed that anyone can guess gives the key away. */
int op_check_seeds(op_work *work, const uint8_t *sk);

#endif
