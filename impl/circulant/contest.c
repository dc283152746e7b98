/* For `oilproof bench` alone: Circulant UOV beside plain UOV over GF(31), as in table 4 of the
 * paper. These functions are not part of the library's interface.
 *
 * Plain UOV has the set's n and m, so m oil variables and no hidden equations. Both signers hash
 * alike, run in constant time on the same leaves, and take a seed followed by unpacked elements.
 * Any bytes are such a key. The plain one, for v and o of its own, is
 *
 *   T^-1 Affine(n);   A Tri(v);   v + 1 matrices [L c] by rows, the last of which is constant
 *
 * and equation k is u' A_k u + row k of (the sum of u[i] * matrix i, plus the last) * (x, 1).
 * Its elimination is tested, and has no contract.
 */
#include "circulant/format.h"

enum { MINUS_ONE = 30, LANES = 32 };

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

static uint8_t is_zero(uint8_t x) { return (x - 1u) >> 8 & 1; }

/* x^29, which is 1 / x, or 0. */
static uint8_t reciprocal(uint32_t x) {
    const uint32_t x3 = op_gf31_reduce(x * x * x), x9 = op_gf31_reduce(x3 * x3 * x3);
    return op_gf31_reduce(op_gf31_reduce(x9 * x9 * x9) * x * x);
}

static void combine(const op_gf31_kernels *kernels, uint8_t *out, const uint8_t *scalars,
                    const uint8_t *rows, size_t count, size_t width) {
    for (size_t k = 0; k < count; k += OP_GF31_MOST_ROWS) {
        const op_rows_sizes some = {least(count - k, OP_GF31_MOST_ROWS), width, width};
        kernels->combine(&some, out, scalars + k, rows + k * width);
    }
}

/* Gaussian elimination of the o rows [L y], then substitution from the bottom. Each step skips the
 * finished columns, as far as that leaves a whole vector. */
static uint8_t solve(const op_gf31_kernels *kernels, size_t o, uint8_t *x, uint8_t *rows) {
    const size_t stride = o + 1, most_skipped = stride - least(stride, LANES);
    uint8_t scalars[OP_MAX_OIL] = {0}, below[OP_MAX_OIL], pivot[OP_MAX_OIL + 1], singular = 0;
    for (size_t i = 0; i < o; i++) {
        const size_t skipped = least(i, most_skipped), width = stride - skipped, count = o - i;
        uint8_t *corner = rows + i * stride + skipped, seen = 0, p = 0;
        /* The pivot row is the sum of the rows down to the first whose entry is not zero. */
        for (size_t k = 0; k < count; k++) {
            below[k] = rows[(i + k) * stride + i];
            scalars[k] = is_zero(seen);
            p |= below[k] & -scalars[k];
            seen |= below[k];
        }
        singular |= is_zero(p);
        const uint8_t scale = op_gf31_reduce(MINUS_ONE * reciprocal(p));
        for (size_t k = 0; k < count; k++)
            scalars[k] = scale & -scalars[k];
        memset(pivot, 0, width);
        kernels->combine(&(op_rows_sizes){count, width, stride}, pivot, scalars, corner);
        kernels->spread(&(op_rows_sizes){count - 1, width, stride}, corner + stride, below + 1,
                        pivot);
        memcpy(corner, pivot, width);
    }
    /* The diagonal is -1, so x[i] is the rest of row i times x, minus y[i]. */
    for (size_t i = o; i--;) {
        uint32_t sum = MINUS_ONE * rows[i * stride + o];
        for (size_t j = i + 1; j < o; j++)
            sum += rows[i * stride + j] * x[j];
        x[i] = op_gf31_reduce(sum);
    }
    oilproof_wipe(scalars, o);
    oilproof_wipe(below, o);
    oilproof_wipe(pivot, stride);
    return (uint8_t)(singular - 1);
}

static uint8_t attempt(const op_gf31_kernels *kernels, op_gf31_key_sizes sizes, uint8_t *w,
                       const uint8_t *key, const uint8_t *u, const uint8_t *target,
                       uint8_t *scratch) {
    const size_t v = sizes.vinegar, o = sizes.oil, n = v + o, system = o * (o + 1);
    const uint8_t *a = key + op_gf31_affine(n), *matrices = a + op_triangle(v) * o;
    uint8_t *rows = scratch + v * v, *c = rows + system, *z = c + o;
    kernels->monomials(&(op_gf31_square_sizes){v}, scratch, u);
    memset(c, 0, o);
    combine(kernels, c, scratch, a, op_triangle(v), o);
    memcpy(rows, matrices + v * system, system);
    combine(kernels, rows, u, matrices, v, system);
    for (size_t k = 0; k < o; k++) {
        uint8_t *y = rows + k * (o + 1) + o;
        *y = op_gf31_reduce(target[k] + MINUS_ONE * (*y + c[k]));
    }
    memcpy(z, u, v);
    const uint8_t solved = solve(kernels, o, z + v, rows);
    memcpy(w, key + n * n, n);
    combine(kernels, w, z, key, n, n);
    return solved;
}

#define ATTEMPT(backend)                                                                          \
    static uint8_t attempt_##backend(const op_gf31_key_sizes *sizes, uint8_t *w,                  \
                                     const uint8_t *key, const uint8_t *u, const uint8_t *target, \
                                     uint8_t *scratch) {                                          \
        return attempt(&oilproof_##backend##_gf31_kernels, *sizes, w, key, u, target, scratch);   \
    }
ATTEMPT(portable)
#ifdef __x86_64__
ATTEMPT(avx2)
#endif

static op_gf31_signer plain_signer(const op_work *work, const uint8_t *seed, const uint8_t *key) {
    const op_gf31_shape s = op_gf31_shape_of(work->set);
    const size_t v = s.n - s.m, o = s.m;
    op_gf31_sign *chosen = attempt_portable;
#ifdef __x86_64__
    if (op_gf31(work) == &oilproof_avx2_gf31_kernels)
        chosen = attempt_avx2;
#endif
    return (op_gf31_signer){{v, o, s.n, o}, seed, key, chosen, v * v + o * (o + 2) + s.n};
}

/* The length of a key of either signer, or 0 if the set has no such signer. */
size_t oilproof_contest_key_bytes(const oilproof_scheme *scheme, int plain) {
    const op_set *set = (const op_set *)scheme;
    if (!set || set->format != &op_circulant_format)
        return 0;
    const op_gf31_shape s = op_gf31_shape_of(set);
    const size_t v = s.n - s.m, o = s.m;
    if (!plain)
        return OP_SEED_BYTES + op_gf31_key(s.v, s.o).end;
    if (o > OP_GF31_MOST_ROWS)
        return 0;
    return OP_SEED_BYTES + op_gf31_affine(s.n) + op_triangle(v) * o + (v + 1) * o * (o + 1);
}

/* oilproof_sign with an unpacked key, by plain UOV unless `plain` is 0. */
oilproof_status oilproof_contest_sign(const oilproof_config *config, uint8_t *signature,
                                      const oilproof_message *message, const uint8_t *key,
                                      size_t key_length, const oilproof_random *random, int plain) {
    uint8_t made[OP_MAX_SIGNATURE_BYTES];
    op_work work;
    if (!op_begin(&work, config, random))
        return work.status;
    const size_t expected = oilproof_contest_key_bytes(config->scheme, plain);
    op_check(&work, expected != 0, OILPROOF_UNSUPPORTED_OPERATION);
    op_check(&work, signature != NULL, OILPROOF_BAD_ARGUMENT);
    op_check_message(&work, message);
    if (op_check_key(&work, key, key_length, expected)) {
        const op_gf31_signer signer =
            (plain ? plain_signer : op_circulant_signer)(&work, key, key + OP_SEED_BYTES);
        op_gf31_run(&work, made, message, &signer);
    }
    op_release_signature(&work, signature, made, message);
    return op_end(&work);
}
