/* From a system to a signature: complete, its two-phase form, and the final map. */
#include "kernels/steps.h"

/* out += A * x, for A as `count` columns of `width` bytes. */
static void add_image(size_t field, uint8_t *out, const uint8_t *a, const uint8_t *x, size_t count,
                      size_t width) {
    OP_KERNEL(product)(&(op_product_sizes){field, 1, count, width}, out, x, a);
}

static op_system_sizes layer(const op_key_sizes *sizes, size_t oil) {
    return (op_system_sizes){sizes->field, oil, sizes->lead, sizes->depth};
}

OP_CALLED void OP_KERNEL(final_map)(const op_key_sizes *sizes, uint8_t *w, const uint8_t *maps,
                                    const uint8_t *z) {
    const op_layout at = op_layout_of(sizes);
    const uint8_t *x1 = z + at.vinegar, *x2 = x1 + at.width1;
    memcpy(w, z, at.variables);
    add_image(sizes->field, w, maps + at.t1, x1, sizes->oil1, at.vinegar);
    if (sizes->oil2) {
        add_image(sizes->field, w, maps + at.t4, x2, sizes->oil2, at.vinegar);
        add_image(sizes->field, w + at.vinegar, maps + at.t3, x2, sizes->oil2, at.width1);
    }
}

/* Puts x1 into layer 2: y2 gains the constant terms, and l2 the terms in x1 and x2. */
OP_OWN_FRAME void substitute_oil(const op_key_sizes *sizes, uint8_t *y2, uint8_t *l2,
                                 const uint8_t *central, const uint8_t *layer2, const uint8_t *x1) {
    ALIGNED uint8_t of_x1[OP_MAX_OIL * OP_MULTIPLIER_BYTES];
    const op_layout at = op_layout_of(sizes);
    const size_t o1 = sizes->oil1, o2 = sizes->oil2, width = at.width2;
    prepare_packed(sizes->field, of_x1, x1, o1);
    add(y2, layer2, width);
    combine(y2, of_x1, layer2 + width, o1, width);
    evaluate_triangle(y2, central + at.f25, of_x1, o1, width);
    memcpy(l2, layer2 + (1 + o1) * width, o2 * width);
    combine(l2, of_x1, central + at.f26, o1, o2 * width);
}

/* Solves layer 2 for x2, which follows x1 in `x`. */
APART uint8_t solve_second(const op_key_sizes *sizes, uint8_t *x, uint8_t *y2,
                           const uint8_t *central, const uint8_t *layer2) {
    uint8_t l2[OP_MAX_OIL * OP_MAX_OIL];
    const op_system_sizes second = layer(sizes, sizes->oil2);
    substitute_oil(sizes, y2, l2, central, layer2, x);
    return OP_KERNEL(solve)(&second, x + op_packed(sizes->field, sizes->oil1), l2, y2);
}

/* `complete`, from a state whose first matrix is L1 itself or, if `factored`, its factors. It
 * leaves the flag of each layer in `found`. */
static void finish(const op_key_sizes *sizes, uint8_t found[2], uint8_t *w, const uint8_t *key,
                   const uint8_t *state, const uint8_t *target, int factored) {
    uint8_t y[OP_MAX_OIL], z[OP_MAX_VARIABLES];
    const op_layout at = op_layout_of(sizes);
    const op_system_sizes first = layer(sizes, sizes->oil1);
    const uint8_t *c1 = state + at.vinegar, *l1 = c1 + at.width1;
    uint8_t *x1 = z + at.vinegar, *y2 = y + at.width1;
    found[0] = found[1] = 0xff;
    memcpy(z, state, at.vinegar);
    memcpy(y, target, at.equations);
    if (sizes->oil2)
        add_image(sizes->field, y, key, target + at.width1, sizes->oil2, at.width1);
    add(y, c1, at.width1);
    if (factored)
        apply_packed(&first, x1, l1, y);
    else
        found[0] = OP_KERNEL(solve)(&first, x1, l1, y);
    if (sizes->oil2) {
        const uint8_t *layer2 = factored ? l1 + at.factors : c1 + at.layer1;
        found[1] = solve_second(sizes, x1, y2, key + at.maps, layer2);
    }
    OP_KERNEL(final_map)(sizes, w, key, z);
}

OP_CALLED uint8_t OP_KERNEL(complete)(const op_key_sizes *sizes, uint8_t *w, const uint8_t *key,
                                      const uint8_t *state, const uint8_t *target) {
    uint8_t found[2];
    finish(sizes, found, w, key, state, target, 0);
    return (found[0] & 1) | (found[1] & 2);
}

OP_CALLED uint8_t OP_KERNEL(online)(const op_key_sizes *sizes, uint8_t *w, const uint8_t *key,
                                    const uint8_t *token, const uint8_t *target) {
    uint8_t found[2];
    finish(sizes, found, w, key, token, target, 1);
    return found[1];
}

OP_CALLED uint8_t OP_KERNEL(offline)(const op_key_sizes *sizes, uint8_t *token,
                                     const uint8_t *central, const uint8_t *vinegar) {
    ALIGNED uint8_t system[OP_MAX_STATE];
    const op_layout at = op_layout_of(sizes);
    const op_system_sizes first = layer(sizes, sizes->oil1);
    uint8_t *factors = token + at.vinegar + at.width1;
    op_key_sizes any_solver = *sizes; /* so that one proof of `substitute` serves every depth */
    any_solver.depth = 0;
    OP_KERNEL(substitute)(&any_solver, system, central, vinegar);
    memcpy(token, vinegar, at.vinegar);
    memcpy(token + at.vinegar, system, at.width1);
    const uint8_t found = factor_packed(&first, factors, system + at.width1);
    memcpy(factors + at.factors, system + at.layer1, at.layer2);
    return found;
}
