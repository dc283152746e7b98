/* Hashing, and streamed messages: such a message is a hash that has read it. */
#include <openssl/evp.h>
#include <stdatomic.h>

#include "schemes/symmetric.h"

static const char *const names[] = {"SHA256", "SHA384", "SHA512", "SHAKE256"};
static EVP_MD *_Atomic algorithms[OP_SHAKE256 + 1];

/* Only a success is kept, since the program may load a provider later. */
static const EVP_MD *algorithm(op_hash_name name) {
    if (!algorithms[name]) {
        EVP_MD *none = NULL, *found = EVP_MD_fetch(NULL, names[name], NULL);
        if (!atomic_compare_exchange_strong(&algorithms[name], &none, found))
            EVP_MD_free(found);
    }
    return algorithms[name];
}

static int start(EVP_MD_CTX **hash, op_hash_name name) {
    const EVP_MD *found = algorithm(name);
    return found && (*hash || (*hash = EVP_MD_CTX_new())) && EVP_DigestInit_ex2(*hash, found, NULL);
}

static int copy(EVP_MD_CTX **to, const EVP_MD_CTX *from) {
    return (*to || (*to = EVP_MD_CTX_new())) && EVP_MD_CTX_copy_ex(*to, from);
}

static void end(op_work *work, EVP_MD_CTX *hash, uint8_t *out, size_t length) {
    const int done = !work->status && (EVP_MD_CTX_get0_md(hash) == algorithms[OP_SHAKE256]
                                           ? EVP_DigestFinalXOF(hash, out, length)
                                           : EVP_DigestFinal_ex(hash, out, NULL));
    if (!op_check(work, done, OILPROOF_LIBCRYPTO_FAILED))
        memset(out, 0, length);
}

void op_hash_start(op_work *work, op_hash_name name) {
    op_check(work, start(&work->hash, name), OILPROOF_LIBCRYPTO_FAILED);
}

void op_hash_add(op_work *work, const void *bytes, size_t length) {
    if (!work->status)
        op_check(work, EVP_DigestUpdate(work->hash, bytes, length), OILPROOF_LIBCRYPTO_FAILED);
}

int op_check_message(op_work *work, const oilproof_message *message) {
    const int fits = message && (message->stream ? EVP_MD_CTX_get0_md(message->stream) ==
                                                       algorithm(work->set->hash)
                                                 : message->bytes || !message->length);
    return op_check(work, fits, OILPROOF_BAD_ARGUMENT);
}

void op_hash_message(op_work *work, const oilproof_message *message) {
    if (message->stream) {
        op_check(work, copy(&work->hash, message->stream), OILPROOF_LIBCRYPTO_FAILED);
        return;
    }
    op_hash_start(work, work->set->hash);
    op_hash_add(work, message->bytes, message->length);
}

void op_hash_end(op_work *work, uint8_t *out, size_t length) { end(work, work->hash, out, length); }

void op_hash_peek(op_work *work, uint8_t *out, size_t length, const uint8_t *suffix,
                  size_t suffix_length) {
    const int copied = !work->status && copy(&work->hash_copy, work->hash) &&
                       EVP_DigestUpdate(work->hash_copy, suffix, suffix_length);
    op_check(work, copied, OILPROOF_LIBCRYPTO_FAILED);
    end(work, work->hash_copy, out, length);
}

size_t op_hash_bytes(const op_set *set) {
    return set->hash == OP_SHA256 ? 32 : set->hash == OP_SHA384 ? 48 : 64;
}

void op_hash(op_work *work, uint8_t *out, const uint8_t *a, size_t a_length, const uint8_t *b,
             size_t b_length) {
    op_hash_start(work, work->set->hash);
    op_hash_add(work, a, a_length);
    op_hash_add(work, b, b_length);
    op_hash_end(work, out, op_hash_bytes(work->set));
}

void op_hash_chain(op_work *work, uint8_t *out, size_t length) {
    uint8_t link[OP_MAX_HASH_BYTES];
    const size_t step = op_hash_bytes(work->set);
    op_hash_end(work, link, step);
    for (; length > step; out += step, length -= step) {
        memcpy(out, link, step);
        op_hash(work, link, out, step, NULL, 0);
    }
    memcpy(out, link, length);
}

oilproof_status oilproof_message_start(oilproof_message *message, const oilproof_scheme *scheme) {
    if (!message)
        return OILPROOF_BAD_ARGUMENT;
    /* Until it is started, no operation takes it for the empty message. */
    *message = (oilproof_message){NULL, 1, NULL};
    if (!scheme)
        return OILPROOF_BAD_ARGUMENT;
    EVP_MD_CTX *hash = NULL;
    if (!start(&hash, ((const op_set *)scheme)->hash)) {
        EVP_MD_CTX_free(hash);
        return OILPROOF_LIBCRYPTO_FAILED;
    }
    message->stream = hash;
    return OILPROOF_OK;
}

oilproof_status oilproof_message_add(oilproof_message *message, const uint8_t *bytes,
                                     size_t length) {
    if (!message || !message->stream)
        return OILPROOF_BAD_ARGUMENT;
    const int given = bytes || !length;
    if (given && EVP_DigestUpdate(message->stream, bytes, length))
        return OILPROOF_OK;
    /* What is left is not the message that was meant, and must not be signed. */
    oilproof_message_end(message);
    return given ? OILPROOF_LIBCRYPTO_FAILED : OILPROOF_BAD_ARGUMENT;
}

void oilproof_message_end(oilproof_message *message) {
    if (message) {
        EVP_MD_CTX_free(message->stream);
        *message = (oilproof_message){NULL, 1, NULL};
    }
}
