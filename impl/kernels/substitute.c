/* Vinegar substitution: the linear system that a central map becomes. */
#include "kernels/steps.h"

/* MQ-Sign-LR: c[k] = sum over i of u[i] * (Lambda u)[(i + k) mod v]. With Lambda u written twice
 * in a row, the rotations are rows that start one byte apart. */
static void add_rotations(uint8_t *c, const uint8_t *lambda, const uint8_t *of_u, size_t v,
                          size_t width) {
    uint8_t twice[2 * OP_MAX_VINEGAR];
    memset(twice, 0, v);
    combine(twice, of_u, lambda, v, v);
    memcpy(twice + v, twice, v);
    OP_KERNEL(combine)(&(op_rows_sizes){v, width, 1}, c, of_u, twice);
}

OP_CALLED void OP_KERNEL(substitute)(const op_key_sizes *sizes, uint8_t *system,
                                     const uint8_t *central, const uint8_t *vinegar) {
    ALIGNED uint8_t of_u[OP_MAX_VINEGAR * OP_MULTIPLIER_BYTES];
    const op_layout at = op_layout_of(sizes);
    const size_t v = sizes->vinegar, o1 = sizes->oil1, o2 = sizes->oil2;
    prepare_packed(sizes->field, of_u, vinegar, v);
    memset(system, 0, at.layer1 + at.layer2);
    if (sizes->rotating)
        add_rotations(system, central, of_u, v, at.width1);
    else
        evaluate_triangle(system, central, of_u, v, at.width1);
    combine(system + at.width1, of_u, central + at.f12, v, o1 * at.width1);
    if (o2) {
        uint8_t *c2 = system + at.layer1, *m = c2 + at.width2, *l2 = m + o1 * at.width2;
        evaluate_triangle(c2, central + at.f21, of_u, v, at.width2);
        combine(m, of_u, central + at.f22, v, o1 * at.width2);
        combine(l2, of_u, central + at.f23, v, o2 * at.width2);
    }
}

/* polar = u' (P1 + P1'): entry j is row j of P1 times u, plus u times column j. */
APART void polar_form(const op_key_sizes *sizes, uint8_t *polar, const uint8_t *square,
                      const uint8_t *vinegar) {
    ALIGNED uint8_t of_u[OP_MAX_VINEGAR * OP_MULTIPLIER_BYTES];
    ALIGNED uint8_t panel[OP_MAX_VINEGAR * OP_MAX_OIL];
    const size_t v = sizes->vinegar, width = op_packed(sizes->field, sizes->oil1);
    prepare_packed(sizes->field, of_u, vinegar, v);
    memset(polar, 0, v * width);
    for (size_t j = 0; j < v; j++) {
        uint8_t *out = polar + j * width;
        combine(out, of_u + j * MULTIPLIER, square + op_entry(v, j, j) * width, v - j, width);
        triangle_column(panel, square, v, j, width);
        combine(out, of_u, panel, j + 1, width);
    }
}

OP_CALLED void OP_KERNEL(substitute_public)(const op_key_sizes *sizes, uint8_t *system,
                                            const uint8_t *blocks, const uint8_t *maps,
                                            const uint8_t *vinegar) {
    ALIGNED uint8_t polar[OP_MAX_VINEGAR * OP_MAX_OIL];
    const size_t v = sizes->vinegar, width = op_packed(sizes->field, sizes->oil1);
    const op_product_sizes by_o = {sizes->field, sizes->oil1, v, width};
    OP_KERNEL(substitute)(sizes, system, blocks, vinegar);
    polar_form(sizes, polar, blocks, vinegar);
    OP_KERNEL(product)(&by_o, system + width, maps, polar);
}
