/* Verification, of one signature or of many in one pass over the key.
 *
 * The pass goes a band of rows at a time, and every signature meets a band while it is in the
 * cache. A seeded key grows into one band after another, and is never whole in memory. */
#include "schemes/blocks.h"

/* A band that is grown lies on the stack. A stored one need only fit the second-level cache. */
enum { GROWN_BAND = 49152, STORED_BAND = 262144, MAX_ROW = OP_MAX_VARIABLES * OP_MAX_OIL };
enum { BATCH = 64, MAX_POINTS = 4 };

/* `count` unpacked vectors, n bytes apart, and the public map at each so far. The kernel takes
 * them `points` at a time, and `count` is a multiple of that. */
typedef struct {
    size_t count, points;
    const uint8_t *vectors;
    uint8_t *values;
} pass;

static void copy_rows(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                      size_t count, size_t width) {
    for (size_t k = 0; k < count; k++)
        memcpy(to + k * to_stride, from + k * from_stride, width);
}

static void add_band(op_work *work, const pass *p, const op_block *band) {
    uint8_t x[MAX_POINTS * OP_MAX_VARIABLES], y[MAX_POINTS * OP_MAX_VARIABLES];
    uint8_t out[MAX_POINTS * OP_MAX_OIL];
    const size_t n = op_variables(work), m = work->at.equations, points = p->points;
    const op_band_sizes sizes = {work->sizes.field,   band->rows,  band->columns,
                                 op_triangular(band), band->width, points};
    for (size_t k = 0; k < p->count; k += points) {
        uint8_t *values = p->values + k * m + band->offset;
        copy_rows(x, band->rows, p->vectors + k * n + band->row, n, points, band->rows);
        copy_rows(y, band->columns, p->vectors + k * n + band->column, n, points, band->columns);
        copy_rows(out, band->width, values, m, points, band->width);
        work->kernels->evaluate_band(&sizes, out, band->bytes, x, y);
        copy_rows(values, m, out, band->width, points, band->width);
    }
}

static void add_block(op_work *work, const pass *p, op_block rest) {
    _Alignas(64) uint8_t grown[MAX_ROW > GROWN_BAND ? MAX_ROW : GROWN_BAND];
    const size_t triangular = op_triangular(&rest), room = rest.bytes ? STORED_BAND : GROWN_BAND;
    while (rest.rows) {
        op_block band = rest;
        const size_t fit = room / (rest.columns * rest.width);
        band.rows = op_least(rest.rows, fit ? fit : 1);
        const size_t bytes =
            (band.rows * band.columns - triangular * op_triangle(band.rows - 1)) * band.width;
        if (rest.bytes)
            rest.bytes += bytes;
        else {
            op_stream_read(work, grown, bytes);
            band.bytes = grown;
        }
        if (work->status)
            return;
        add_band(work, p, &band);
        rest.row += band.rows, rest.rows -= band.rows;
        rest.column += triangular * band.rows, rest.columns -= triangular * band.rows;
    }
    if (!rest.bytes)
        op_stream_end_draw(work);
}

/* values[k] = the public map at the vector of signatures[k], in one pass. */
static __attribute__((noinline)) void evaluate_by_bands(op_work *work, uint8_t *values,
                                                        const uint8_t *const *signatures,
                                                        size_t count, const uint8_t *pk) {
    uint8_t vectors[BATCH * OP_MAX_VARIABLES];
    const op_run_sizes run = {work->sizes.field, op_variables(work)};
    const size_t points = count == 1 ? 1 : MAX_POINTS;
    const pass p = {(count + points - 1) / points * points, points, vectors, values};
    memset(vectors, 0, p.count * run.count);
    memset(values, 0, p.count * work->at.equations);
    for (size_t k = 0; k < count; k++)
        work->kernels->unpack(&run, vectors + k * run.count, signatures[k]);
    op_block blocks[OP_MAX_BLOCKS];
    const size_t listed = work->set->format->blocks(work, blocks, pk);
    for (size_t b = 0; b < listed; b++)
        add_block(work, &p, blocks[b]);
}

static void evaluate(op_work *work, uint8_t *values, const uint8_t *const *signatures, size_t count,
                     const uint8_t *pk) {
    if (count > 1 || work->set->seeded_public_key) {
        evaluate_by_bands(work, values, signatures, count, pk);
        return;
    }
    op_block blocks[OP_MAX_BLOCKS];
    work->set->format->blocks(work, blocks, pk);
    const size_t first = blocks[0].rows;
    const op_map_sizes sizes = {work->sizes.field, first, op_variables(work) - first, 0,
                                work->at.equations};
    work->kernels->public_map(&sizes, values, pk, signatures[0]);
}

/* 1 or 0. It has no branch, so that one proof covers every pattern of valid items. */
static uint8_t equal(const uint8_t *a, const uint8_t *b, size_t length) {
    uint8_t so_far = 0xff;
    for (size_t i = 0; i < length; i++)
        so_far &= op_same(a[i], b[i]);
    return so_far & 1;
}

/* Judges up to BATCH items. Those of the wrong length take no part, and stay invalid. */
static void judge(op_work *work, uint8_t *valid, const oilproof_signed *items, size_t count,
                  const uint8_t *pk) {
    uint8_t values[BATCH * OP_MAX_OIL], target[OP_MAX_OIL];
    const uint8_t *signatures[BATCH];
    const op_set *set = work->set;
    size_t index[BATCH], taken = 0;
    for (size_t i = 0; i < count; i++)
        if (items[i].signature_length == set->info.signature_bytes) {
            signatures[taken] = items[i].signature;
            index[taken++] = i;
        }
    if (taken && !set->format->verify)
        evaluate(work, values, signatures, taken, pk);
    for (size_t k = 0; k < taken; k++) {
        const oilproof_message *message = &items[index[k]].message;
        const size_t m = work->at.equations;
        if (set->format->verify)
            valid[index[k]] = set->format->verify(work, message, signatures[k], pk) == 1;
        else {
            set->format->target(work, target, message, signatures[k] + work->at.variables,
                                pk + set->info.public_key_bytes);
            valid[index[k]] = equal(target, values + k * m, m);
        }
    }
}

oilproof_status oilproof_verify_many(const oilproof_config *config, uint8_t *valid,
                                     const oilproof_signed *items, size_t count,
                                     const uint8_t *public_key, size_t key_length) {
    oilproof_wipe(valid, count);
    if (count && (!valid || !items))
        return OILPROOF_BAD_ARGUMENT;
    op_work work;
    if (!op_begin(&work, config, NULL))
        return work.status;
    op_check_key(&work, public_key, key_length, work.set->info.public_key_bytes);
    for (size_t i = 0; i < count; i++) {
        op_check_message(&work, &items[i].message);
        op_check(&work, items[i].signature || !items[i].signature_length, OILPROOF_BAD_ARGUMENT);
    }
    for (size_t i = 0; i < count && !work.status; i += BATCH)
        judge(&work, valid + i, items + i, op_least(BATCH, count - i), public_key);
    if (work.status)
        oilproof_wipe(valid, count);
    uint8_t all = 0xff;
    for (size_t i = 0; i < count; i++)
        all &= op_same(valid[i], 1);
    op_check(&work, oilproof_publish(all), OILPROOF_INVALID_SIGNATURE);
    return op_end(&work);
}

oilproof_status oilproof_verify(const oilproof_config *config, const oilproof_message *message,
                                const uint8_t *signature, size_t signature_length,
                                const uint8_t *public_key, size_t key_length) {
    if (!message)
        return OILPROOF_BAD_ARGUMENT;
    const oilproof_signed item = {*message, signature, signature_length};
    uint8_t valid;
    return oilproof_verify_many(config, &valid, &item, 1, public_key, key_length);
}
