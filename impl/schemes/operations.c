/* The public operations that write keys and signatures: each checks its arguments, runs the set's
 * format, and leaves zeros if that fails. */
#include "schemes/damage.h"

static void clear_on_failure(const op_work *work, uint8_t *out, size_t length) {
    if (work->status)
        oilproof_wipe(out, length);
}

oilproof_status oilproof_keygen(const oilproof_config *config, uint8_t *public_key,
                                uint8_t *secret_key, const oilproof_random *random) {
    op_work work;
    if (!op_begin(&work, config, random))
        return work.status;
    op_uses_stack(&work, OP_ANY_STACK);
    if (op_check(&work, public_key && secret_key, OILPROOF_BAD_ARGUMENT))
        work.set->format->keygen(&work, public_key, secret_key);
    clear_on_failure(&work, public_key, work.set->info.public_key_bytes);
    clear_on_failure(&work, secret_key, work.set->info.secret_key_bytes);
    return op_end_with_secrets(&work);
}

void op_clear_output(uint8_t *out, size_t length, const uint8_t *in, size_t in_length) {
    for (size_t i = 0; out && i < length; i++)
        if (!in || (uintptr_t)(out + i) - (uintptr_t)in >= in_length)
            out[i] = 0;
}

void op_release_signature(const op_work *work, uint8_t *signature, uint8_t *made,
                          const oilproof_message *message) {
    const size_t length = work->set->info.signature_bytes;
    const oilproof_message kept = message ? *message : (oilproof_message){0};
    if (work->status)
        op_clear_output(signature, length, kept.bytes, kept.length);
    else
        memcpy(signature, made, length);
    oilproof_wipe(made, length);
}

oilproof_status oilproof_check_secret_key(const oilproof_config *config, const uint8_t *secret_key,
                                          size_t key_length) {
    op_work work;
    if (!op_begin(&work, config, NULL))
        return work.status;
    if (op_check_key(&work, secret_key, key_length, work.set->info.secret_key_bytes))
        op_check_secret_key(&work, secret_key);
    return op_end_with_secrets(&work);
}

oilproof_status oilproof_sign(const oilproof_config *config, uint8_t *signature,
                              const oilproof_message *message, const uint8_t *secret_key,
                              size_t key_length, const oilproof_random *random) {
    uint8_t made[OP_MAX_SIGNATURE_BYTES];
    op_work work;
    if (!op_begin(&work, config, random))
        return work.status;
    const size_t plain = work.sizes.oil2 ? OP_LAYERS_STACK : OP_SIGNING_STACK;
    op_uses_stack(&work, work.sizes.depth || work.set->seeded_secret_key ? OP_ANY_STACK : plain);
    op_check(&work, signature != NULL, OILPROOF_BAD_ARGUMENT);
    op_check_message(&work, message);
    if (op_check_key(&work, secret_key, key_length, work.set->info.secret_key_bytes) &&
        op_check_seeds(&work, secret_key))
        work.set->format->sign(&work, made, message, secret_key);
    op_release_signature(&work, signature, made, message);
    return op_end_with_secrets(&work);
}

static oilproof_status prepare(const oilproof_config *config, uint8_t *prepared, const uint8_t *key,
                               size_t length, int secret) {
    op_work work;
    if (!op_begin(&work, config, NULL) ||
        !op_check(&work, work.set->prepared != NULL, OILPROOF_UNSUPPORTED_OPERATION))
        return work.status;
    const op_set *set = work.set;
    const oilproof_scheme *from = &set->info, *to = &set->prepared->info;
    op_check(&work, prepared != NULL, OILPROOF_BAD_ARGUMENT);
    if (op_check_key(&work, key, length,
                     secret ? from->secret_key_bytes : from->public_key_bytes) &&
        (!secret || op_check_secret_key(&work, key))) {
        if (secret && set->seeded_secret_key)
            set->format->prepare_secret_key(&work, prepared, key);
        else if (!secret && set->seeded_public_key)
            set->format->prepare_public_key(&work, prepared, key);
        else
            memcpy(prepared, key, length);
    }
    clear_on_failure(&work, prepared, secret ? to->secret_key_bytes : to->public_key_bytes);
    return op_end_with_secrets(&work);
}

oilproof_status oilproof_prepare_public_key(const oilproof_config *config, uint8_t *prepared,
                                            const uint8_t *public_key, size_t key_length) {
    return prepare(config, prepared, public_key, key_length, 0);
}

oilproof_status oilproof_prepare_secret_key(const oilproof_config *config, uint8_t *prepared,
                                            const uint8_t *secret_key, size_t key_length) {
    return prepare(config, prepared, secret_key, key_length, 1);
}
