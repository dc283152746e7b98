/* A forked child gets no token, with only one of the three ways to know it: forks WAY. This program
 * stands in for the other two, as an emulator or a new namespace of process numbers would. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static const char *way = "";

static int by(const char *name) { return !strcmp(way, name); }

int madvise(void *start, size_t length, int advice) {
    return by("wiping") ? (int)syscall(SYS_madvise, start, length, advice) : 0;
}

pid_t getpid(void) { return by("number") ? (pid_t)syscall(SYS_getpid) : 1; }

/* What glibc's pthread_atfork calls. The library registers its handler before `main` starts. */
int __register_atfork(void (*before)(void), void (*parent)(void), void (*child)(void), void *from) {
    if (getenv("NO_HANDLERS"))
        return ENOMEM;
    int (*real)(void (*)(void), void (*)(void), void (*)(void), void *);
    *(void **)&real = dlsym(RTLD_NEXT, "__register_atfork");
    return real(before, parent, child, from);
}

int main(int count, char **arguments) {
    static uint8_t pk[1000], sk[1000], signature[MOST_SIGNATURE_BYTES];
    const oilproof_config config = {.scheme = oilproof_find("toy-uov")};
    const oilproof_message message = {(const uint8_t *)"text", 4, NULL};
    const size_t sk_bytes = config.scheme->secret_key_bytes;
    oilproof_pool *pool;
    CHECK(count == 2);
    way = arguments[1];
    OK(oilproof_keygen(&config, pk, sk, NULL));
    const oilproof_status made = oilproof_pool_new(&pool, &config, 2, sk, sk_bytes);
    if (made) {
        CHECK(!pool);
        puts(oilproof_describe(made));
        return 0;
    }
    OK(oilproof_pool_fill(pool, 1, NULL));
    const long child = by("handler") ? fork() : syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (!child) {
        CHECK(oilproof_pool_sign(pool, signature, &message) == OILPROOF_POOL_FORKED);
        CHECK(oilproof_pool_fill(pool, 1, NULL) == OILPROOF_POOL_FORKED);
        CHECK(!oilproof_pool_count(pool));
        oilproof_pool_free(pool);
        OK(oilproof_pool_new(&pool, &config, 1, sk, sk_bytes));
        OK(oilproof_pool_fill(pool, 1, NULL));
    }
    int status = 0;
    CHECK(!child || (wait(&status) == child && !status));
    OK(oilproof_pool_sign(pool, signature, &message));
    oilproof_pool_free(pool);
    return 0;
}
