/* All that the library asks of an operating system beyond C11, POSIX threads and mmap. Each call of
 * Linux's own has a counterpart for other systems. */
#ifndef OILPROOF_SYSTEM_H
#define OILPROOF_SYSTEM_H

#include <stdint.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __linux__

/* Writes up to `length` random bytes. Returns how many, or -1 with errno set. */
static inline ssize_t op_entropy(uint8_t *out, size_t length, int may_wait) {
    return getrandom(out, length, may_wait ? 0 : GRND_NONBLOCK);
}

/* Whether a forked child will see this private mapping as zeros.
 *
 * An emulator may accept MADV_WIPEONFORK and do nothing. A kernel that knows it refuses it for
 * shared memory. */
static inline int op_wipe_on_fork(void *start, size_t length) {
    if (madvise(start, length, MADV_WIPEONFORK))
        return 0;
    void *shared = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return 0;
    const int refused = madvise(shared, 1, MADV_WIPEONFORK) != 0;
    munmap(shared, 1);
    return refused;
}

/* Whether a core dump will leave this mapping out. */
static inline int op_hide_from_dumps(void *start, size_t length) {
    madvise(start, length, MADV_DONTDUMP);
    return 1;
}

#else

static inline ssize_t op_entropy(uint8_t *out, size_t length, int may_wait) {
    enum { MOST_AT_ONCE = 256 };
    const size_t asked = length < MOST_AT_ONCE ? length : MOST_AT_ONCE;
    (void)may_wait;
    return getentropy(out, asked) ? -1 : (ssize_t)asked;
}

/* The pool then knows a child by its other two signs. */
static inline int op_wipe_on_fork(void *start, size_t length) {
    (void)start, (void)length;
    return 0;
}

/* POSIX cannot leave a mapping out, so the process must write no dump at all. */
static inline int op_hide_from_dumps(void *start, size_t length) {
    struct rlimit dumps;
    (void)start, (void)length;
    return !getrlimit(RLIMIT_CORE, &dumps) && !dumps.rlim_cur;
}

#endif

#endif
