/* The two ways for a value that depends on secrets to become public. The constant-time test lets
 * no other such value steer a branch or an address. */
#ifndef OILPROOF_SECRETS_H
#define OILPROOF_SECRETS_H

#include <stddef.h>
#include <stdint.h>

/* Returns a flag, which is public from here on. It may tell only that a solver rejected a system,
 * that a hash byte was skipped, or that a key is blank, damaged or badly encoded. */
uint8_t op_publish(uint8_t flag);

/* Marks bytes that the public key shows anyway. */
void op_declassify(const void *bytes, size_t length);

#endif
