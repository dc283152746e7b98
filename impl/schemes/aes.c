/* The generators that are made of AES: NIST's DRBG, and the streams that grow a public key.
 *
 * libcrypto's counter mode branches on the counter, and a DRBG's counter is as secret as its key.
 * So a DRBG counts for itself and encrypts whole blocks, and counter mode serves public seeds
 * alone. */
#include <openssl/evp.h>
#include <pthread.h>
#include <stdatomic.h>

#include "schemes/symmetric.h"

enum { BLOCK = OP_BLOCK_BYTES, KEY = 32, STATE = KEY + BLOCK, PIECE = 8192 };
enum { ECB256, CTR256, CTR128, CIPHERS };

static EVP_CIPHER *_Atomic ciphers[CIPHERS];
static atomic_int ready;

/* Three blocks under the zero key, with which each DRBG starts. */
static _Atomic uint8_t first_update[STATE];

/* Held during each public draw, so that threads may share a DRBG, and across a fork. */
static pthread_mutex_t drawing = PTHREAD_MUTEX_INITIALIZER;

static void lock(void) { pthread_mutex_lock(&drawing); }
static void unlock(void) { pthread_mutex_unlock(&drawing); }
static __attribute__((constructor)) void watch_forks(void) { pthread_atfork(lock, unlock, unlock); }

static int set_key(EVP_CIPHER_CTX **context, size_t cipher, const uint8_t *key, const uint8_t *iv) {
    if (!*context && !(*context = EVP_CIPHER_CTX_new()))
        return 0;
    const int same = EVP_CIPHER_CTX_get0_cipher(*context) == ciphers[cipher];
    return EVP_EncryptInit_ex2(*context, same ? NULL : ciphers[cipher], key, iv, NULL);
}

static int encrypt(EVP_CIPHER_CTX *context, uint8_t *out, const uint8_t *in, size_t length) {
    int written;
    return EVP_EncryptUpdate(context, out, &written, in, (int)length);
}

/* Encrypts the blocks that follow `last`, for a length that is a multiple of BLOCK. */
static int next_blocks(EVP_CIPHER_CTX *context, uint8_t *last, uint8_t *out, size_t length) {
    oilproof_count(out, last, length / BLOCK);
    return encrypt(context, out, out, length);
}

static int draw(EVP_CIPHER_CTX **context, oilproof_drbg *drbg, uint8_t *out, size_t length) {
    uint8_t tail[BLOCK + STATE], last[BLOCK];
    const size_t ragged = length % BLOCK, whole = length - ragged, extra = ragged ? BLOCK : 0;
    memcpy(last, drbg->state + KEY, BLOCK);
    int done = set_key(context, ECB256, drbg->state, NULL);
    for (size_t at = 0; done && at < whole; at += PIECE)
        done = next_blocks(*context, last, out + at, op_least(PIECE, whole - at));
    done = done && next_blocks(*context, last, tail, extra + STATE);
    if (done) {
        if (ragged)
            memcpy(out + whole, tail, ragged);
        memcpy(drbg->state, tail + extra, STATE);
    }
    oilproof_wipe(tail, sizeof tail);
    oilproof_wipe(last, sizeof last);
    return done;
}

/* Only a success is kept, since the program may load a provider later. Threads that race here all
 * write the same bytes. */
static int fetched(void) {
    static const char *const names[CIPHERS] = {"AES-256-ECB", "AES-256-CTR", "AES-128-CTR"};
    if (ready)
        return 1;
    for (size_t i = 0; i < CIPHERS; i++) {
        EVP_CIPHER *none = NULL, *found = EVP_CIPHER_fetch(NULL, names[i], NULL);
        if (!found)
            return 0;
        if (!atomic_compare_exchange_strong(&ciphers[i], &none, found))
            EVP_CIPHER_free(found);
    }
    EVP_CIPHER_CTX *context = NULL;
    oilproof_drbg zero = {{0}};
    const int done = draw(&context, &zero, NULL, 0);
    EVP_CIPHER_CTX_free(context);
    if (!done)
        return 0;
    for (size_t i = 0; i < STATE; i++)
        first_update[i] = zero.state[i];
    ready = 1;
    return 1;
}

oilproof_status oilproof_drbg_seed(oilproof_drbg *drbg, const uint8_t seed[STATE]) {
    if (!drbg || !seed || !fetched()) {
        oilproof_wipe(drbg, sizeof *drbg);
        return drbg && seed ? OILPROOF_LIBCRYPTO_FAILED : OILPROOF_BAD_ARGUMENT;
    }
    for (size_t i = 0; i < STATE; i++)
        drbg->state[i] = first_update[i] ^ seed[i];
    return OILPROOF_OK;
}

int oilproof_drbg_draw(void *drbg, uint8_t *out, size_t length) {
    EVP_CIPHER_CTX *context = NULL;
    int done = drbg && (out || !length) && fetched();
    if (done) {
        lock();
        done = draw(&context, drbg, out, length);
        unlock();
    }
    EVP_CIPHER_CTX_free(context);
    if (!done)
        oilproof_wipe(out, length);
    return !done;
}

void op_prng(op_work *work, oilproof_drbg *drbg, const uint8_t *seed, size_t length) {
    uint8_t padded[STATE + OP_MAX_HASH_BYTES];
    memcpy(padded, seed, op_least(length, STATE));
    if (length < STATE)
        op_hash(work, padded + length, seed, length, NULL, 0);
    op_check(work, oilproof_drbg_seed(drbg, padded) == OILPROOF_OK, OILPROOF_LIBCRYPTO_FAILED);
}

void op_prng_draw(op_work *work, oilproof_drbg *drbg, uint8_t *out, size_t length) {
    const int done = !work->status && draw(&work->cipher, drbg, out, length);
    if (!op_check(work, done, OILPROOF_LIBCRYPTO_FAILED))
        memset(out, 0, length);
}

static size_t rounds_of(const op_stream *stream) { return stream->has_draws ? 14 : 10; }

static void start_stream(op_work *work, const uint8_t *key, const uint8_t first[BLOCK]) {
    op_stream *stream = &work->stream;
    stream->drawn = 0;
    if (work->status)
        return;
    stream->keystream = oilproof_keystream_of(work->backend);
#ifdef __x86_64__
    if (stream->keystream) {
        oilproof_vaes_schedule(rounds_of(stream), stream->schedule, key);
        memcpy(stream->counter, first, BLOCK);
        return;
    }
#endif
    const size_t cipher = stream->has_draws ? CTR256 : CTR128;
    op_check(work, fetched() && set_key(&stream->cipher, cipher, key, first),
             OILPROOF_LIBCRYPTO_FAILED);
}

void op_stream_aes128(op_work *work, const uint8_t key[16]) {
    static const uint8_t zero[BLOCK];
    work->stream.has_draws = 0;
    start_stream(work, key, zero);
}

static void start_draw(op_work *work, oilproof_drbg *drbg) {
    uint8_t first[BLOCK];
    oilproof_count(first, drbg->state + KEY, 1);
    start_stream(work, drbg->state, first);
}

void op_stream_prng(op_work *work, const uint8_t seed[OP_SEED_BYTES]) {
    oilproof_drbg drbg;
    op_prng(work, &drbg, seed, OP_SEED_BYTES);
    work->stream.has_draws = 1;
    start_draw(work, &drbg);
}

/* Whole runs go straight to `out`, and the ends of a read pass through `spare`. gcc would inline
 * a memcpy of this bounded length as a slow `rep movs`. */
static void read_runs(op_stream *stream, uint8_t *out, size_t length) {
    for (size_t at = 0, taken; at < length; at += taken) {
        const size_t used = (stream->drawn + at) % OP_SHORT_RUN, left = length - at;
        const int whole = !used && left >= OP_SHORT_RUN;
        const size_t run = whole && left >= OP_LONG_RUN ? OP_LONG_RUN : OP_SHORT_RUN;
        taken = op_least(run - used, left);
        if (!used)
            stream->keystream(rounds_of(stream), run, whole ? out + at : stream->spare,
                              stream->schedule, stream->counter);
        if (!whole)
            memmove(out + at, stream->spare + used, taken);
    }
}

void op_stream_read(op_work *work, uint8_t *out, size_t length) {
    static const uint8_t zeros[PIECE];
    op_stream *stream = &work->stream;
    int done = !work->status;
    if (done && stream->keystream)
        read_runs(stream, out, length);
    else
        for (size_t at = 0; done && at < length; at += PIECE)
            done = encrypt(stream->cipher, out + at, zeros, op_least(PIECE, length - at));
    stream->drawn += length;
    if (!op_check(work, done, OILPROOF_LIBCRYPTO_FAILED))
        memset(out, 0, length);
}

void op_stream_end_draw(op_work *work) {
    if (!work->stream.has_draws)
        return;
    oilproof_drbg next;
    op_stream_read(work, next.state, (BLOCK - work->stream.drawn % BLOCK) % BLOCK);
    op_stream_read(work, next.state, STATE);
    start_draw(work, &next);
}
