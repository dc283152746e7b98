/* The start and end of an operation: its configuration, its memory, its randomness and its status.
 */
#include <errno.h>
#include <openssl/evp.h>
#include <stdlib.h>

#include "schemes/scheme.h"
#include "schemes/system.h"

int op_begin(op_work *work, const oilproof_config *config, const oilproof_random *random) {
    *work = (op_work){.random = random};
    if (!op_check(work, config && config->scheme, OILPROOF_BAD_ARGUMENT))
        return 0;
    work->set = (const op_set *)config->scheme;
    op_check(work, work->set->format != NULL, OILPROOF_UNSUPPORTED_OPERATION);
    work->backend = config->backend;
    work->kernels = oilproof_kernels_of(config->backend);
    op_check(work, work->kernels != NULL, OILPROOF_UNSUPPORTED_BACKEND);
    if (!op_check(work, (size_t)config->solver < work->set->solvers, OILPROOF_UNSUPPORTED_SOLVER))
        return 0;
    work->sizes = work->set->sizes;
    work->sizes.depth = config->solver;
    work->at = op_layout_of(&work->sizes);
    op_check(work, !random || random->draw, OILPROOF_BAD_ARGUMENT);
    return 1;
}

int op_check_key(op_work *work, const uint8_t *key, size_t length, size_t expected) {
    op_check(work, length == expected, OILPROOF_BAD_KEY_LENGTH);
    return op_check(work, key != NULL, OILPROOF_BAD_ARGUMENT);
}

/* The cache line before each allocation. */
enum { LINE = 64 };
typedef struct {
    void *next;
    size_t bytes;
} header;

uint8_t *op_allocate(op_work *work, size_t bytes) {
    header *head =
        work->status ? NULL : aligned_alloc(LINE, LINE + (bytes + LINE - 1) / LINE * LINE);
    if (!head) {
        op_check(work, 0, OILPROOF_OUT_OF_MEMORY);
        return NULL;
    }
    *head = (header){work->borrowed, bytes};
    work->borrowed = head;
    return (uint8_t *)head + LINE;
}

oilproof_status op_end(op_work *work) {
    while (work->borrowed) {
        header *head = work->borrowed;
        work->borrowed = head->next;
        oilproof_wipe((uint8_t *)head + LINE, head->bytes);
        free(head);
    }
    /* libcrypto wipes each of these as it frees it. */
    EVP_MD_CTX_free(work->hash);
    EVP_MD_CTX_free(work->hash_copy);
    EVP_CIPHER_CTX_free(work->cipher);
    EVP_CIPHER_CTX_free(work->stream.cipher);
    if (work->stream.keystream)
        oilproof_wipe(&work->stream, sizeof work->stream);
    return work->status;
}

static int draw_from_system(uint8_t *out, size_t length) {
    while (length) {
        const ssize_t got = op_entropy(out, length, 1);
        if (got < 0 && errno != EINTR)
            return -1;
        if (got > 0)
            out += got, length -= (size_t)got;
    }
    return 0;
}

void op_draw(op_work *work, uint8_t *out, size_t length) {
    const oilproof_random *random = work->random;
    const int failed = work->status || (random ? random->draw(random->state, out, length)
                                               : draw_from_system(out, length));
    if (!op_check(work, !failed, OILPROOF_RANDOM_FAILED))
        memset(out, 0, length);
}

const char *oilproof_describe(oilproof_status status) {
    static const char *const lines[] = {
        [OILPROOF_OK] = "success",
        [OILPROOF_INVALID_SIGNATURE] = "the signature is not valid",
        [OILPROOF_BAD_ARGUMENT] = "an argument is missing or out of range",
        [OILPROOF_BAD_KEY_LENGTH] = "the key has the wrong length for this set",
        [OILPROOF_BAD_KEY] =
            "the secret key is damaged or degenerate: key generation did not make it",
        [OILPROOF_UNSUPPORTED_BACKEND] = "this CPU cannot run the back end",
        [OILPROOF_UNSUPPORTED_SOLVER] = "the sizes of this set do not allow the solver",
        [OILPROOF_UNSUPPORTED_OPERATION] = "this set does not offer the operation",
        [OILPROOF_SIGNING_FAILED] =
            "no try gave an invertible system: the secret key is degenerate",
        [OILPROOF_RANDOM_FAILED] = "the random generator failed",
        [OILPROOF_LIBCRYPTO_FAILED] =
            "libcrypto could not hash or encrypt: check OpenSSL's configuration (OPENSSL_CONF)",
        [OILPROOF_OUT_OF_MEMORY] = "out of memory",
        [OILPROOF_POOL_EMPTY] = "the pool has no token",
        [OILPROOF_POOL_FORKED] = "the pool belongs to the parent of this forked process",
        [OILPROOF_POOL_UNGUARDED] = "this system cannot keep a pool from a fork or a core dump",
    };
    return (size_t)status < sizeof lines / sizeof *lines ? lines[status] : "unknown status";
}
