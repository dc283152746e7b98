/* The kernel interface: all field arithmetic of the library in characteristic 2.
 *
 * Each back end has every kernel, as oilproof_<backend>_<kernel>. A back end writes the leaves
 * (leaves.h); the kernels here are written once on top of those, and compiled for each.
 *
 * Conventions
 *   - The first argument points to public sizes, a struct of size_t alone. The others are byte
 *     buffers of any alignment that do not overlap. No branch or address depends on their bytes.
 *   - A result is a flag byte: 0xff for success and 0 for failure. Outputs are written either way.
 *   - "+=" marks a buffer that is read and written. In characteristic 2, + and - are both XOR.
 *   - Elements are packed, two to a byte over GF(16) with the earlier in the low nibble, unless a
 *     buffer is called "unpacked": then each has a byte.
 *   - Col(r, c) is a matrix by columns. Rect(r, c) and Tri(r) are a rectangle and an upper triangle
 *     by rows, each of whose entries is a batch: one coefficient for each equation.
 */
#ifndef OILPROOF_KERNELS_H
#define OILPROOF_KERNELS_H

#include <oilproof.h>

/* Marks the definition of a kernel, or of another function with a contract. It stays a real call
 * with the standard registers, so that a prover can put the contract in its place. */
#ifdef __clang__
#define OP_CALLED __attribute__((noinline))
#else
#define OP_CALLED __attribute__((noipa))
#endif

enum { OP_GF16, OP_GF256, OP_GF16_TOWER, OP_GF256_TOWER };

/* `outputs` sums of `count` rows of `width` bytes. */
typedef struct {
    size_t field, outputs, count, width;
} op_product_sizes;

/* Some rows of a quadratic map whose batches have `width` bytes. Row i has the columns from i on
 * if `triangular` is 1, and all of them if it is 0. They are evaluated at 1 or 4 `points`. */
typedef struct {
    size_t field, rows, columns, triangular, width, points;
} op_band_sizes;

/* A quadratic map in three groups of variables, whose batches have `width` bytes. A kernel that
 * speaks of two groups has third = 0. */
typedef struct {
    size_t field, first, second, third, width;
} op_map_sizes;

/* A square system. `depth` is that of block inversion: 0, 1 or 2. At depth 0, elimination also
 * fails when the top-left block of side `lead` is singular; other depths ignore `lead`. */
typedef struct {
    size_t field, side, lead, depth;
} op_system_sizes;

/* A secret key: oil2 = 0 for one layer, and `rotating` = 1 for MQ-Sign-LR. With v, o1, o2 for
 * short, and each batch of layer l holding o_l elements, the buffers are
 *
 *   maps      one layer:  T1 Col(v, o1)
 *             two layers: S1 Col(o1, o2), T1 Col(v, o1), T4 Col(v, o2), T3 Col(o1, o2)
 *   central   layer 1: Tri(v), or Lambda Col(v, v) if rotating; Rect(v, o1)
 *             layer 2: Tri(v), Rect(v, o1), Rect(v, o2), Tri(o1), Rect(o1, o2)
 *   system    layer 1: the constants c1 (o1 elements), L1 Col(o1, o1)
 *             layer 2: the constants c2 (o2 elements), M Col(o2, o1), L2 Col(o2, o2)
 *   token     the vinegar (v elements), c1, the factors of L1 (o1 * o1 bytes, see `factor`),
 *             and then layer 2 of the system
 */
typedef struct {
    size_t field, vinegar, oil1, oil2, rotating, lead, depth;
} op_key_sizes;

/* out[r] += sum over k of scalars[r][k] * rows[k]. Each row of `scalars` is packed. */
typedef void op_product(const op_product_sizes *sizes, uint8_t *out, const uint8_t *scalars,
                        const uint8_t *rows);

/* out[p] += sum over i, j of x[p][i] * y[p][j] * band[i][j], with x and y unpacked. */
typedef void op_evaluate_band(const op_band_sizes *sizes, uint8_t *out, const uint8_t *band,
                              const uint8_t *x, const uint8_t *y);

/* out = P(x), for P stored as Tri(first), Rect(first, second), Tri(second). A key that is one
 * triangle has second = 0. */
typedef void op_public_map(const op_map_sizes *sizes, uint8_t *out, const uint8_t *map,
                           const uint8_t *x);

/* Key derivation: Q becomes Q o [I O; 0 I], for O as Col(first, second). Q is stored as
 * `square` Tri(first), which stays, `cross` Rect(first, second) and `corner` Tri(second):
 *
 *   X = cross + square * O;   corner += Upper(O' * X);   cross = X + square' * O
 *
 * `scratch` has op_derive_scratch(sizes) bytes, and holds secrets afterwards. */
typedef void op_derive(const op_map_sizes *sizes, uint8_t *cross, uint8_t *corner,
                       const uint8_t *square, const uint8_t *o, uint8_t *scratch);

/* Rainbow's fast key generation: Q becomes Q o [I T1 0; 0 I 0; 0 0 I] o [I 0 X; 0 I T3; 0 0 I].
 * X = T4 makes that T, and X = T2 its inverse. `t` holds T1, X and T3 as in `maps`, and `blocks`
 * holds Q in the order 1 Tri(first), 2 Rect(first, second), 5 Tri(second), 3 Rect(first, third),
 * 6 Rect(second, third), 9 Tri(third). The steps:
 *
 *   derive on blocks 1, 2, 5 by T1;   block 6 += T1' * block 3;
 *   derive on (blocks 1, 2, 5 as one triangle), (block 3 above block 6), block 9 by (X above T3)
 *
 * `scratch` has op_derive_layers_scratch(sizes) bytes, and holds secrets afterwards. */
typedef void op_derive_layers(const op_map_sizes *sizes, uint8_t *blocks, const uint8_t *t,
                              uint8_t *scratch);

/* MQ-Sign-LR over GF(256): `square` Tri(first) gets the forms sum over i of u[i] * (Lambda u)
 * [(i + k) mod first], for k < width. Lambda is Col(first, first). */
typedef void op_expand_rotations(const op_map_sizes *sizes, uint8_t *square, const uint8_t *lambda);

/* Vinegar substitution: the system that the central map becomes when the vinegar is fixed. */
typedef void op_substitute(const op_key_sizes *sizes, uint8_t *system, const uint8_t *central,
                           const uint8_t *vinegar);

/* The same system for one layer, from the blocks P1 and P2 of the public map (laid out like
 * `central`) and O = T1, with no key derivation: `substitute`, then L1 += (u' (P1 + P1')) O. */
typedef void op_substitute_public(const op_key_sizes *sizes, uint8_t *system, const uint8_t *blocks,
                                  const uint8_t *maps, const uint8_t *vinegar);

/* x = the solution of L x = y, for L as Col(side, side). Depth 0 is Gauss-Jordan elimination of
 * the rows of [L y]. Any other depth is `factor`, then `apply`. */
typedef uint8_t op_solve(const op_system_sizes *sizes, uint8_t *x, const uint8_t *l,
                         const uint8_t *y);

/* out = the inverse of L, both unpacked Col(side, side). Depth 0 is Gauss-Jordan elimination of
 * the rows of [L I]. At any other depth, with the four factors below, W = Zi * (C * Ai) and
 * the inverse is [Ai + G * W, G * Zi; W, Zi]. */
typedef uint8_t op_invert(const op_system_sizes *sizes, uint8_t *out, const uint8_t *l);

/* What `apply` needs of L, in side * side bytes; L is unpacked Col(side, side). Depth 0 gives the
 * inverse. Otherwise L = [A B; C D], and the factors are four unpacked Col(side / 2, side / 2):
 * Ai = invert(A), C, G = Ai * B, Zi = invert(D + C * G), inverting at depth - 1 with lead 0. */
typedef uint8_t op_factor(const op_system_sizes *sizes, uint8_t *factors, const uint8_t *l);

/* x = the solution of L x = y, from the factors of L; x and y are unpacked. In blocks:
 * a = Ai * y1;   x2 = Zi * (y2 + C * a);   x1 = a + G * x2. */
typedef void op_apply(const op_system_sizes *sizes, uint8_t *x, const uint8_t *factors,
                      const uint8_t *y);

/* The final map: w = T^-1 * z = (u + T1 * x1 + T4 * x2, x1 + T3 * x2, x2) for z = (u, x1, x2). */
typedef void op_final_map(const op_key_sizes *sizes, uint8_t *w, const uint8_t *maps,
                          const uint8_t *z);

/* The rest of a try at signing, after `substitute`; `key` is `maps` followed by `central`:
 *
 *   y = (t1 + S1 * t2, t2);   x1 = solve(L1, y1 + c1);
 *   x2 = solve(L2 + x1' * block 2.6, y2 + c2 + M * x1 + x1' * block 2.5 * x1);
 *   w = final_map(u, x1, x2)
 *
 * One layer reads only `maps`. `state` is the vinegar followed by the system. Unlike other
 * results, this one has a bit for each layer: 1 if L1 was solved, plus 2 if layer 2 was or there
 * is none. */
typedef uint8_t op_complete(const op_key_sizes *sizes, uint8_t *w, const uint8_t *key,
                            const uint8_t *state, const uint8_t *target);

/* Offline signing: the token of a vinegar, by `substitute` and then `factor` on L1. */
typedef uint8_t op_offline(const op_key_sizes *sizes, uint8_t *token, const uint8_t *central,
                           const uint8_t *vinegar);

/* Online signing: `complete`, with `apply` in place of the first `solve`. The flag is that of
 * layer 2, and 0xff if there is none. */
typedef uint8_t op_online(const op_key_sizes *sizes, uint8_t *w, const uint8_t *key,
                          const uint8_t *token, const uint8_t *target);

/* out = the `count` elements of `in`, unpacked. */
typedef struct {
    size_t field, count;
} op_run_sizes;
typedef void op_unpack(const op_run_sizes *sizes, uint8_t *out, const uint8_t *in);

#define OP_KERNELS(X)    \
    X(unpack)            \
    X(product)           \
    X(evaluate_band)     \
    X(public_map)        \
    X(derive)            \
    X(derive_layers)     \
    X(expand_rotations)  \
    X(substitute)        \
    X(substitute_public) \
    X(solve)             \
    X(invert)            \
    X(factor)            \
    X(apply)             \
    X(final_map)         \
    X(complete)          \
    X(offline)           \
    X(online)

/* One back end's kernels. The scheme code reaches arithmetic through this table alone. */
#define OP_KERNEL_MEMBER(name) op_##name *name;
typedef struct {
    OP_KERNELS(OP_KERNEL_MEMBER)
} op_kernels;

static inline size_t op_least(size_t a, size_t b) { return a < b ? a : b; }

static inline size_t op_triangle(size_t side) { return side * (side + 1) / 2; }

/* Where entry [i][j] of Tri(side) is, in batches. */
static inline size_t op_entry(size_t side, size_t i, size_t j) {
    return i * side - op_triangle(i) + j;
}

static inline int op_nibbles(size_t field) { return field == OP_GF16 || field == OP_GF16_TOWER; }

/* The bytes that hold `count` packed elements. */
static inline size_t op_packed(size_t field, size_t count) {
    return op_nibbles(field) ? count / 2 : count;
}

/* Room for the largest multiplier of any back end and one byte more for each entry of O, a panel of
 * four columns of batches from each side, and a cache line. */
static inline size_t op_derive_scratch(const op_map_sizes *s) {
    return 33 * s->first * s->second + 4 * (s->first + s->second) * s->width + 64;
}

/* Room for the joined triangle, X above T3, and the scratch of either `derive`. */
static inline size_t op_derive_layers_scratch(const op_map_sizes *s) {
    const size_t joined = s->first + s->second;
    const op_map_sizes most = {s->field, joined, s->second + s->third, 0, s->width};
    return op_triangle(joined) * s->width + joined * s->third + op_derive_scratch(&most);
}

#endif
