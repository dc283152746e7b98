/* The two ways for a value that depends on secrets to become public. The constant-time test lets
 * no other such value steer a branch or an address. */
#ifndef OILPROOF_SECRETS_H
#define OILPROOF_SECRETS_H

#include <stddef.h>
#include <stdint.h>

/* 0xff if the bytes are equal, and else 0. The result is as secret as they are. */
static inline uint8_t op_same(uint8_t a, uint8_t b) {
    uint8_t mask = (uint8_t)(((uint32_t)(a ^ b) - 1) >> 8);
    /* A compiler that saw a comparison here might branch on it. */
    __asm__("" : "+r"(mask));
    return mask;
}

/* Returns a flag, which is public from here on. It may tell only that a solver rejected a system,
 * that a hash byte was skipped, that a key is blank, damaged or badly encoded, or that signatures
 * are valid. */
uint8_t oilproof_publish(uint8_t flag);

/* Marks bytes that the public key shows anyway. */
void op_declassify(const void *bytes, size_t length);

#endif
