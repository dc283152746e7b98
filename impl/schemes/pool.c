/* The pool, where a token lives from its making until it is spent.
 *
 * A slot is on the list of spare slots, on the list of ready ones, or in the hands of the one
 * thread that took it. The key and the slots lie in a mapping that a forked child sees as zeros and
 * that core dumps leave out.
 *
 * A child is also known by a count of the forks that led to it, and, where the system may not wipe
 * the mapping, by its process number. Asking for that costs a quarter of an online signature. A
 * number can come round again, so a pool that has neither the wiping nor the count is not made. */
#include <pthread.h>
#include <stdlib.h>

#include "schemes/damage.h"
#include "schemes/system.h"
#include "schemes/tokens.h"

enum { MAX_CAPACITY = 1 << 20, LINE = 64 };

typedef struct slot {
    struct slot *next;
    uint8_t token[];
} slot;

typedef struct {
    slot *top;
    size_t length;
} list;

typedef struct {
    int alive;
    pthread_mutex_t lock;
    list spare, ready;
    uint64_t made;
    _Alignas(LINE) uint8_t key[]; /* prepared, and followed by the slots */
} vault;

struct oilproof_pool {
    oilproof_config config;
    size_t key_bytes, token_bytes, vault_bytes;
    vault *vault;
    pid_t owner; /* or 0 if the system wipes the vault in a child */
    uint64_t forks;
};

static uint64_t forks;
static int uncounted;

static void count_fork(void) { forks++; }

static __attribute__((constructor)) void watch_forks(void) {
    uncounted = pthread_atfork(NULL, NULL, count_fork);
}

static size_t whole_lines(size_t bytes) { return (bytes + LINE - 1) / LINE * LINE; }

static int forked(const oilproof_pool *pool) {
    return !pool->vault->alive || pool->forks != forks || (pool->owner && pool->owner != getpid());
}

/* Takes a slot, or NULL. A slot that is to be filled gets a `number` that no other had. */
static slot *take(vault *v, list *from, uint64_t *number) {
    pthread_mutex_lock(&v->lock);
    slot *taken = from->top;
    if (taken) {
        from->top = taken->next;
        from->length--;
        if (number)
            *number = v->made++;
    }
    pthread_mutex_unlock(&v->lock);
    return taken;
}

static void give(vault *v, list *to, slot *given) {
    pthread_mutex_lock(&v->lock);
    given->next = to->top;
    to->top = given;
    to->length++;
    pthread_mutex_unlock(&v->lock);
}

static void discard(oilproof_pool *pool, slot *used) {
    oilproof_wipe(used->token, pool->token_bytes);
    give(pool->vault, &pool->vault->spare, used);
}

static oilproof_status open_vault(oilproof_pool *pool, size_t capacity) {
    const size_t key_room = whole_lines(pool->key_bytes);
    const size_t slot_room = whole_lines(sizeof(slot) + pool->token_bytes);
    pool->vault_bytes = sizeof(vault) + key_room + capacity * slot_room;
    vault *v =
        mmap(NULL, pool->vault_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (v == MAP_FAILED)
        return OILPROOF_OUT_OF_MEMORY;
    pool->vault = v;
    pool->forks = forks;
    const int wiped = op_wipe_on_fork(v, pool->vault_bytes);
    if ((!wiped && uncounted) || !op_hide_from_dumps(v, pool->vault_bytes))
        return OILPROOF_POOL_UNGUARDED;
    pool->owner = wiped ? 0 : getpid();
    pthread_mutex_init(&v->lock, NULL);
    for (size_t i = capacity; i-- > 0;)
        give(v, &v->spare, (slot *)(void *)(v->key + key_room + i * slot_room));
    v->alive = 1;
    return OILPROOF_OK;
}

static oilproof_status new_pool(oilproof_pool **pool, const oilproof_config *config,
                                size_t capacity, const uint8_t *secret_key, size_t key_length,
                                int (*check)(op_work *, const uint8_t *)) {
    if (!pool)
        return OILPROOF_BAD_ARGUMENT;
    *pool = NULL;
    op_work work;
    if (!op_begin(&work, config, NULL))
        return work.status;
    const op_set *set = work.set;
    op_uses_stack(&work, OP_ANY_STACK);
    op_check(&work, set->format->offline != NULL, OILPROOF_UNSUPPORTED_OPERATION);
    op_check(&work, capacity > 0 && capacity <= MAX_CAPACITY, OILPROOF_BAD_ARGUMENT);
    if (!op_check_key(&work, secret_key, key_length, set->info.secret_key_bytes) ||
        !check(&work, secret_key))
        return op_end_with_secrets(&work);
    oilproof_pool *made = malloc(sizeof *made);
    if (!op_check(&work, made != NULL, OILPROOF_OUT_OF_MEMORY))
        return op_end_with_secrets(&work);
    const size_t grown = op_grown_bytes(&work);
    *made = (oilproof_pool){.config = *config,
                            .key_bytes = set->seeded_secret_key ? grown : key_length,
                            .token_bytes = oilproof_token_bytes(config->scheme)};
    const oilproof_status opened = open_vault(made, capacity);
    if (op_check(&work, opened == OILPROOF_OK, opened)) {
        if (set->seeded_secret_key)
            set->format->prepare_secret_key(&work, made->vault->key, secret_key);
        else
            memcpy(made->vault->key, secret_key, key_length);
    }
    if (work.status)
        oilproof_pool_free(made);
    else
        *pool = made;
    return op_end_with_secrets(&work);
}

oilproof_status oilproof_pool_new(oilproof_pool **pool, const oilproof_config *config,
                                  size_t capacity, const uint8_t *secret_key, size_t key_length) {
    return new_pool(pool, config, capacity, secret_key, key_length, op_check_secret_key);
}

oilproof_status oilproof_pool_new_unchecked(oilproof_pool **pool, const oilproof_config *config,
                                            size_t capacity, const uint8_t *secret_key,
                                            size_t key_length) {
    return new_pool(pool, config, capacity, secret_key, key_length, op_check_seeds);
}

oilproof_status oilproof_pool_fill(oilproof_pool *pool, size_t count,
                                   const oilproof_random *random) {
    op_work work;
    if (!op_begin(&work, pool ? &pool->config : NULL, random))
        return work.status;
    vault *v = pool->vault;
    op_uses_stack(&work, OP_ANY_STACK);
    for (size_t i = 0; op_check(&work, !forked(pool), OILPROOF_POOL_FORKED) && i < count; i++) {
        uint64_t number = 0;
        slot *spare = take(v, &v->spare, &number);
        if (!spare)
            break;
        op_make_token(&work, spare->token, v->key, number);
        if (work.status)
            discard(pool, spare);
        else
            give(v, &v->ready, spare);
    }
    return op_end_with_secrets(&work);
}

oilproof_status oilproof_pool_sign(oilproof_pool *pool, uint8_t *signature,
                                   const oilproof_message *message) {
    uint8_t made[OP_MAX_SIGNATURE_BYTES];
    op_work work;
    if (!op_begin(&work, pool ? &pool->config : NULL, NULL))
        return work.status;
    vault *v = pool->vault;
    op_uses_stack(&work, work.sizes.oil2 ? OP_ANY_STACK : OP_ONLINE_STACK);
    op_check(&work, signature != NULL, OILPROOF_BAD_ARGUMENT);
    op_check(&work, !forked(pool), OILPROOF_POOL_FORKED);
    slot *ready = op_check_message(&work, message) ? take(v, &v->ready, NULL) : NULL;
    op_check(&work, ready != NULL, OILPROOF_POOL_EMPTY);
    if (ready) {
        op_spend_token(&work, made, message, ready->token, v->key, pool->key_bytes);
        discard(pool, ready);
    }
    op_release_signature(&work, signature, made, message);
    return op_end_with_secrets(&work);
}

size_t oilproof_pool_count(oilproof_pool *pool) {
    if (!pool || forked(pool))
        return 0;
    pthread_mutex_lock(&pool->vault->lock);
    const size_t count = pool->vault->ready.length;
    pthread_mutex_unlock(&pool->vault->lock);
    return count;
}

void oilproof_pool_free(oilproof_pool *pool) {
    if (pool && pool->vault) {
        if (pool->vault->alive)
            oilproof_wipe(pool->vault, pool->vault_bytes);
        munmap(pool->vault, pool->vault_bytes);
    }
    free(pool);
}
