/* Comes before schemes/secrets.c when it is compiled for SAW, which cannot read inline assembly.
 * It drops the empty statement that hides a wipe from the optimiser. The wipe itself stays. */
#include <string.h>

#include "schemes/secrets.h" /* First: its own asm is in a function that no kernel calls. */
#define __asm__
#define volatile(...)
