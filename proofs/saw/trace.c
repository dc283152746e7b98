/* Prints the calls that one kernel makes, so that a script knows which lemmas to prove first.
 *
 *   trace LIBRARY SYMBOL SIZE...
 *
 * Every kernel is replaced by a function that prints its sizes and returns: no branch depends on
 * data, so the caller goes on as it would. What is printed is a hint, and nothing trusts it.
 * KERNELS(X) lists each symbol with the number of members in its struct of sizes. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_SIZES = 16, BUFFERS = 5, ROOM = 64 << 20 };

typedef void kernel(const size_t *, void *, void *, void *, void *, void *);

static int note(const char *symbol, const size_t *sizes, int members) {
    printf("%s", symbol);
    for (int k = 0; k < members; k++)
        printf(" %zu", sizes[k]);
    return printf("\n");
}

#define REPLACE(symbol, members) \
    int symbol(const size_t *sizes) { return note(#symbol, sizes, members); }
KERNELS(REPLACE)

int main(int argc, char **argv) {
    size_t sizes[MOST_SIZES] = {0};
    for (int k = 3; k < argc && k < 3 + MOST_SIZES; k++)
        sizes[k - 3] = strtoul(argv[k], NULL, 10);
    void *library = dlopen(argv[1], RTLD_LAZY);
    kernel *run = library ? (kernel *)dlsym(library, argv[2]) : NULL;
    static _Alignas(64) char room[BUFFERS * ROOM];
    if (!run)
        return 1;
    run(sizes, room, room + ROOM, room + 2 * ROOM, room + 3 * ROOM, room + 4 * ROOM);
    return 0;
}
