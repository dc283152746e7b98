/* Signing and verifying for Circulant UOV. The scheme is broken: its public key reveals a secret
 * key. This code hashes and moves bytes. */
#include "circulant/format.h"

enum { TRIES = 255 };

/* Leaves the hash of the message and the salt running. */
static void hash_target(op_work *work, uint8_t *target, const oilproof_message *message,
                        const uint8_t *salt) {
    op_hash_message(work, message);
    op_hash_add(work, salt, work->set->salt_bytes);
    op_gf31_sample(work, target, op_gf31_shape_of(work->set).m, NULL, 0);
}

void op_gf31_run(op_work *work, uint8_t *signature, const oilproof_message *message,
                 const op_gf31_signer *signer) {
    const op_gf31_shape s = signer->shape;
    const op_gf31_key_sizes sizes = {s.v, s.o};
    uint8_t *salt = signature + op_gf31_packed(s.n);
    uint8_t *w = op_allocate(work, 2 * s.n + s.o + signer->scratch);
    if (!w)
        return;
    uint8_t *drawn = w + s.n, *target = drawn + s.n, *scratch = target + s.o;
    op_draw(work, salt, work->set->salt_bytes);
    hash_target(work, target, message, salt);
    op_hash_add(work, signer->seed, OP_SEED_BYTES);
    for (uint8_t counter = 0; counter < TRIES && !work->status; counter++) {
        /* The vinegar, then secret values for the hidden equations. */
        op_gf31_sample(work, drawn, s.n - s.m, &counter, 1);
        memcpy(target + s.m, drawn + s.v, s.o - s.m);
        if (oilproof_publish(signer->attempt(&sizes, w, signer->key, drawn, target, scratch))) {
            op_gf31_encode(signature, w, s.n);
            return;
        }
    }
    op_check(work, 0, OILPROOF_SIGNING_FAILED);
}

op_gf31_signer op_circulant_signer(const op_work *work, const uint8_t *seed, const uint8_t *key) {
    const op_gf31_shape s = op_gf31_shape_of(work->set);
    return (op_gf31_signer){s, seed, key, op_gf31(work)->sign, s.v * s.v};
}

static void sign(op_work *work, uint8_t *signature, const oilproof_message *message,
                 const uint8_t *sk) {
    const op_gf31_shape s = op_gf31_shape_of(work->set);
    const size_t count = op_gf31_key(s.v, s.o).end;
    uint8_t *key = op_allocate(work, count);
    if (key &&
        op_check(work, op_gf31_decode(work, key, sk + OP_SEED_BYTES, count), OILPROOF_BAD_KEY)) {
        const op_gf31_signer signer = op_circulant_signer(work, sk, key);
        op_gf31_run(work, signature, message, &signer);
    }
}

/* value = P(w), a band of batches at a time, so that the key is never unpacked whole. Returns 0 if
 * the key is not the encoding of any elements. */
static int public_map(const op_work *work, uint8_t *value, const uint8_t *pk, const uint8_t *w) {
    const op_gf31_kernels *kernels = op_gf31(work);
    const op_gf31_shape s = op_gf31_shape_of(work->set);
    const op_gf31_run_sizes run = {OP_GF31_BAND * s.m};
    uint8_t monomials[OP_MAX_VARIABLES * OP_MAX_VARIABLES], band[OP_GF31_BAND * OP_MAX_OIL];
    uint8_t valid = 0xff, *next = monomials;
    size_t left = op_triangle(s.n);
    kernels->monomials(&(op_gf31_square_sizes){s.n}, monomials, w);
    memset(value, 0, s.m);
    for (; left > OP_GF31_BAND; left -= OP_GF31_BAND, next += OP_GF31_BAND) {
        valid &= kernels->unpack(&run, band, pk);
        kernels->combine(&(op_rows_sizes){OP_GF31_BAND, s.m, s.m}, value, next, band);
        pk += op_gf31_packed(run.count);
    }
    const int ends_well = op_gf31_decode(work, band, pk, left * s.m);
    kernels->combine(&(op_rows_sizes){left, s.m, s.m}, value, next, band);
    return valid && ends_well;
}

static int verify(op_work *work, const oilproof_message *message, const uint8_t *signature,
                  const uint8_t *pk) {
    const op_gf31_shape s = op_gf31_shape_of(work->set);
    uint8_t w[OP_MAX_VARIABLES], value[OP_MAX_OIL], target[OP_MAX_OIL];
    if (!op_gf31_decode(work, w, signature, s.n) || !public_map(work, value, pk, w))
        return 0;
    hash_target(work, target, message, signature + op_gf31_packed(s.n));
    return !memcmp(value, target, s.m);
}

const op_format op_circulant_format = {
    .keygen = op_circulant_keygen, .sign = sign, .verify = verify};
