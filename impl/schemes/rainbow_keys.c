/* The keys of Rainbow: P = S o F o T, by the specification's fast key generation.
 *
 * A layer is worked on as its six blocks in the order of `derive_layers`. The free blocks are
 * those that F may have; a seeded public key draws the same blocks of P, and stores the others. */
#include "schemes/damage.h"
#include "schemes/rainbow.h"

enum { B1, B2, B5, B3, B6, B9, BLOCKS };
enum { FREE = 7, STORED = 5, MIXED_AT_ONCE = 32, PIECE = 16 };

typedef struct {
    size_t layer, block;
} part;

static const part free_parts[FREE] = {{0, B1}, {0, B2}, {1, B1}, {1, B2},
                                      {1, B3}, {1, B5}, {1, B6}};
static const part stored_parts[STORED] = {{0, B3}, {0, B5}, {0, B6}, {0, B9}, {1, B9}};

static op_block shape(const op_work *work, part p) {
    static const size_t row[BLOCKS] = {0, 0, 1, 0, 1, 2}, column[BLOCKS] = {0, 1, 1, 2, 2, 2};
    const op_key_sizes *s = &work->sizes;
    const size_t size[] = {s->vinegar, s->oil1, s->oil2}, start[] = {0, size[0], size[0] + size[1]};
    const size_t i = row[p.block], j = column[p.block], width1 = work->at.width1;
    return (op_block){start[i],
                      size[i],
                      start[j],
                      size[j],
                      p.layer ? width1 : 0,
                      p.layer ? work->at.width2 : width1,
                      NULL};
}

static size_t bytes_of(const op_work *work, part p) {
    const op_block block = shape(work, p);
    return op_block_bytes(&block);
}

/* Both layers of a map: at[layer][block], and then the end of the layer. */
typedef struct {
    uint8_t *at[2][BLOCKS + 1], *scratch;
} layers;

static op_map_sizes layer_sizes(const op_work *work, size_t layer) {
    const op_key_sizes *s = &work->sizes;
    return (op_map_sizes){s->field, s->vinegar, s->oil1, s->oil2,
                          layer ? work->at.width2 : work->at.width1};
}

static void clear_from(const layers *q, size_t layer, size_t block) {
    memset(q->at[layer][block], 0, (size_t)(q->at[layer][BLOCKS] - q->at[layer][block]));
}

/* Makes room for a map that is zero outside its free blocks. */
static int allocate_layers(op_work *work, layers *q) {
    const op_map_sizes wider = layer_sizes(work, work->at.width2 > work->at.width1);
    uint8_t *next = op_allocate(work, op_triangle(op_variables(work)) * work->at.equations);
    q->scratch = op_allocate(work, op_derive_layers_scratch(&wider));
    if (!next || !q->scratch)
        return 0;
    for (size_t layer = 0; layer < 2; layer++) {
        for (size_t block = 0; block < BLOCKS; block++) {
            q->at[layer][block] = next;
            next += bytes_of(work, (part){layer, block});
        }
        q->at[layer][BLOCKS] = next;
    }
    clear_from(q, 0, B5);
    clear_from(q, 1, B9);
    return 1;
}

/* Writes these parts one after another. */
static void gather(const op_work *work, uint8_t *to, const layers *q, const part *parts,
                   size_t count) {
    for (const part *p = parts; p != parts + count; to += bytes_of(work, *p++))
        memcpy(to, q->at[p->layer][p->block], bytes_of(work, *p));
}

/* S, which is its own inverse, on blocks `from` up to `to`: layer 1 += S1 * layer 2. */
static void mix(op_work *work, const layers *q, const uint8_t *maps, size_t from, size_t to) {
    const size_t width1 = work->at.width1, width2 = work->at.width2;
    const size_t batches = (size_t)(q->at[0][to] - q->at[0][from]) / width1;
    for (size_t k = 0; k < batches; k += MIXED_AT_ONCE) {
        const op_product_sizes sizes = {work->sizes.field, op_least(MIXED_AT_ONCE, batches - k),
                                        work->sizes.oil2, width1};
        work->kernels->product(&sizes, q->at[0][from] + k * width1, q->at[1][from] + k * width2,
                               maps);
    }
}

/* One layer o T if `maps` holds T4, or o T^-1 while it holds T2. */
static void change_variables(op_work *work, const layers *q, const uint8_t *maps, size_t layer) {
    const op_map_sizes sizes = layer_sizes(work, layer);
    work->kernels->derive_layers(&sizes, q->at[layer][B1], maps + work->at.t1, q->scratch);
}

/* T4 = T1 * T3 + T2, in the place of T2. */
static void make_t4(op_work *work, uint8_t *maps) {
    const op_layout *at = &work->at;
    const op_product_sizes sizes = {work->sizes.field, work->sizes.oil2, work->sizes.oil1,
                                    at->vinegar};
    work->kernels->product(&sizes, maps + at->t4, maps + at->t3, maps + at->t1);
}

/* Draws S1, T1, T2 and T3 after the seed in a secret key; one layer has only T1. If `central`,
 * the free blocks of F follow. */
static void draw_secrets(op_work *work, uint8_t *sk, int central) {
    const op_layout *at = &work->at;
    size_t lengths[4 + FREE] = {at->t1, at->t4 - at->t1, at->t3 - at->t4, at->maps - at->t3};
    for (size_t i = 0; central && i < FREE; i++)
        lengths[4 + i] = bytes_of(work, free_parts[i]);
    oilproof_drbg prng;
    op_prng(work, &prng, sk, OP_SEED_BYTES);
    uint8_t *next = sk + OP_SEED_BYTES;
    for (size_t i = 0; i < 4 + FREE; next += lengths[i++])
        if (lengths[i])
            op_prng_draw(work, &prng, next, lengths[i]);
}

static void derive_classic(op_work *work, uint8_t *pk, uint8_t *maps) {
    layers q;
    if (!allocate_layers(work, &q))
        return;
    const uint8_t *from = maps + work->at.maps;
    for (const part *p = free_parts; p != free_parts + FREE; from += bytes_of(work, *p++))
        memcpy(q.at[p->layer][p->block], from, bytes_of(work, *p));
    make_t4(work, maps);
    mix(work, &q, maps, B1, B9);
    for (size_t layer = 0; layer < 2; layer++) {
        change_variables(work, &q, maps, layer);
        for (size_t b = 0; b < BLOCKS; b++) {
            op_block block = shape(work, (part){layer, b});
            block.bytes = q.at[layer][b];
            op_place(work, pk, &block);
        }
    }
}

/* Completes a secret key from its seed and pk_seed, and writes the stored blocks of P unless
 * `stored` is NULL. Layer 2 of P is known but for block 9, and T^-1 only adds to that block. So
 * what comes out there, from zero, is what P must hold for F to have zero. */
static void derive_seeded(op_work *work, uint8_t *stored, uint8_t *sk, const uint8_t *pk_seed) {
    uint8_t *maps = sk + OP_SEED_BYTES;
    layers q;
    if (!allocate_layers(work, &q))
        return;
    draw_secrets(work, sk, 0);
    op_stream_prng(work, pk_seed);
    for (const part *p = free_parts; p != free_parts + FREE; p++) {
        op_stream_read(work, q.at[p->layer][p->block], bytes_of(work, *p));
        op_stream_end_draw(work);
    }
    const size_t drawn_bytes = (size_t)(q.at[1][B9] - q.at[1][B5]);
    uint8_t *drawn = stored ? op_allocate(work, drawn_bytes) : NULL;
    if (work->status)
        return;
    if (drawn)
        memcpy(drawn, q.at[1][B5], drawn_bytes);
    mix(work, &q, maps, B1, B5);
    op_derive_layer(work, q.at[0][B2], q.at[0][B5], q.at[0][B1], maps + work->at.t1);
    if (work->status)
        return;
    change_variables(work, &q, maps, 1);
    make_t4(work, maps);
    gather(work, maps + work->at.maps, &q, free_parts, FREE);
    if (!drawn)
        return;
    clear_from(&q, 0, B5);
    change_variables(work, &q, maps, 0);
    memcpy(q.at[1][B5], drawn, drawn_bytes);
    mix(work, &q, maps, B5, BLOCKS);
    gather(work, stored, &q, stored_parts, STORED);
}

void op_rainbow_keygen(op_work *work, uint8_t *pk, uint8_t *sk) {
    const op_set *set = work->set;
    uint8_t *prepared = set->seeded_secret_key ? op_allocate(work, op_grown_bytes(work)) : sk;
    if (!prepared)
        return;
    op_draw(work, prepared, OP_SEED_BYTES);
    if (set->seeded_public_key) {
        op_draw(work, pk, OP_SEED_BYTES);
        op_declassify(pk, OP_SEED_BYTES);
        derive_seeded(work, pk + OP_SEED_BYTES, prepared, pk);
    } else {
        draw_secrets(work, sk, 1);
        if (work->sizes.oil2)
            derive_classic(work, pk, sk + OP_SEED_BYTES);
        else
            op_derive_triangle(work, pk, sk);
    }
    if (set->seeded_secret_key) {
        memcpy(sk, pk, OP_SEED_BYTES);
        memcpy(sk + OP_SEED_BYTES, prepared, OP_SEED_BYTES);
    }
}

/* The maps always follow from the seed. With two layers, F may instead have come from a pk_seed,
 * which the key does not hold. Such an F shares no piece with the seed's own, and is not blank. */
uint8_t op_rainbow_damaged(op_work *work, const uint8_t *sk) {
    const size_t start = OP_SEED_BYTES + work->at.maps, length = op_grown_bytes(work);
    uint8_t *again = op_allocate(work, length);
    if (!again)
        return 0;
    memcpy(again, sk, OP_SEED_BYTES);
    draw_secrets(work, again, 1);
    if (work->status)
        return 0;
    if (!work->sizes.oil2)
        return op_differ(sk, again, length);
    make_t4(work, again + OP_SEED_BYTES);
    uint8_t unrelated = 1 - op_blank(sk + start, length - start);
    for (size_t at = start; at + PIECE <= length; at += PIECE)
        unrelated &= op_differ(sk + at, again + at, PIECE);
    return op_differ(sk, again, start) | (op_differ(sk, again, length) & (1 - unrelated));
}

void op_rainbow_prepare_secret_key(op_work *work, uint8_t *prepared, const uint8_t *sk) {
    uint8_t pk_seed[OP_SEED_BYTES];
    memcpy(pk_seed, sk, OP_SEED_BYTES);
    op_declassify(pk_seed, OP_SEED_BYTES);
    memcpy(prepared, sk + OP_SEED_BYTES, OP_SEED_BYTES);
    derive_seeded(work, NULL, prepared, pk_seed);
}

size_t op_rainbow_blocks(op_work *work, op_block *blocks, const uint8_t *pk) {
    if (!work->set->seeded_public_key)
        return op_one_triangle(work, blocks, pk);
    op_stream_prng(work, pk);
    const uint8_t *next = pk + OP_SEED_BYTES;
    for (size_t i = 0; i < FREE; i++)
        blocks[i] = shape(work, free_parts[i]);
    for (size_t i = 0; i < STORED; next += bytes_of(work, stored_parts[i++])) {
        blocks[FREE + i] = shape(work, stored_parts[i]);
        blocks[FREE + i].bytes = next;
    }
    return FREE + STORED;
}

void op_rainbow_prepare_public_key(op_work *work, uint8_t *prepared, const uint8_t *pk) {
    op_block blocks[OP_MAX_BLOCKS];
    const size_t count = op_rainbow_blocks(work, blocks, pk);
    uint8_t *drawn = op_allocate(work, work->at.central);
    for (op_block *block = blocks; drawn && block != blocks + count; block++) {
        if (!block->bytes) {
            op_stream_read(work, drawn, op_block_bytes(block));
            op_stream_end_draw(work);
            block->bytes = drawn;
        }
        op_place(work, prepared, block);
    }
}
