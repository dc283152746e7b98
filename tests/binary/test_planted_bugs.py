"""No bug in the scheme code, or in a scheme's Cryptol, may leave its operation proved.

Most of these pass every known answer.
"""

import pytest

from oilproof.parameters import find
from oilproof.proofs import model, runner
from oilproof.proofs.binary.image import Image
from oilproof.proofs.whole.lemmas import Lemmas
from oilproof.proofs.whole.prover import Prover

UOV, RAINBOW, MQSIGN = "toy-uov", "toy-rainbow", "mqsign-rr-1"
OTHER_BYTES = "does not solve or compare the bytes that the Cryptol does"

# The edit in impl/schemes, the set and the operation that notice it, and what the verdict says.
BUGS = {
    "the comparison drops its last m % 8 bytes": (
        ("verify.c", "values + k * m, m);", "values + k * m, count > 1 ? m - m % 8 : m);"),
        (UOV, "verify_many", "is not shown to be the Cryptol's verdict"),
    ),
    "the DRBG's counter carries only 32 bits": (
        ("counter.c", "++value);", "value = value >> 32 << 32 | (uint32_t)(value + 1));"),
        (UOV, "keygen", "add 1 to all 128 bits"),
    ),
    "a token's number is cut to 8 bits": (
        ("tokens.c", "op_big_endian(number)", "op_big_endian((uint8_t)number)"),
        (UOV, "pool_fill", "part of an address or count"),
    ),
    "a message's length is cut to 32 bits": (
        (
            "hash.c",
            "message->bytes, message->length);",
            "message->bytes, (uint32_t)message->length);",
        ),
        (UOV, "verify", "op_hash_message"),
    ),
    "the counter of the tries has 7 bits": (
        ("uov.c", "= counter;", "= counter & 127;"),
        (UOV, "sign", "a later try starts"),
    ),
    "a failed hash is taken for a digest": (
        ("hash.c", "if (!op_check(work, done, OILPROOF_LIBCRYPTO_FAILED))", "if (!done)"),
        (UOV, "verify", "where EVP_DigestFinalXOF fails"),
    ),
    "too little of the stack is wiped": (
        ("scheme.h", "OP_SIGNING_STACK = 36", "OP_SIGNING_STACK = 8"),
        (UOV, "sign", "may leave secrets on the stack"),
    ),
    "memory is freed with secrets in it": (
        ("work.c", "LINE, head->bytes);", "LINE, head->bytes - 1);"),
        (UOV, "keygen", "of freed memory is not wiped"),
    ),
    "a secret steers a branch": (
        (
            "damage.c",
            "        found |=",
            "        if (!bytes[i])\n            op_declassify(bytes, 0);\n        found |=",
        ),
        (UOV, "sign", "impl/schemes/damage.c:"),
    ),
}

MORE_BUGS = {
    "the count of a batch is cut to 8 bits": (
        ("verify.c", "i < count && !work.status;", "i < (uint8_t)count && !work.status;"),
        (UOV, "verify_many", "valid[256]"),
    ),
    "the second pass of a batch judges the first items": (
        ("verify.c", "valid + i, items + i,", "valid + i, items,"),
        (UOV, "verify_many", "with 70 items"),
    ),
    "a signature may have trailing bytes": (
        ("verify.c", "signature_length == set", "signature_length >= set"),
        (UOV, "verify", "a signature of another length"),
    ),
    "a key may have trailing bytes": (
        ("work.c", "length == expected", "length >= expected"),
        (UOV, "sign", "a key of another length"),
    ),
    "one byte is read past a signature": (
        (
            "uov.c",
            "salt, work->set->salt_bytes);\n    op_hash_end",
            "salt + 1, work->set->salt_bytes);\n    op_hash_end",
        ),
        (UOV, "verify", "outside `signature`"),
    ),
    "the vinegar does not depend on the key": (
        ("uov.c", "memcpy(suffix, s->sk, OP_SEED_BYTES);", "memset(suffix, 0, OP_SEED_BYTES);"),
        (UOV, "sign", "libcrypto was first handed other bytes"),
    ),
    "a signer gives up one try early": (
        ("retry.h", "OP_COUNTER_TRIES = 255", "OP_COUNTER_TRIES = 254"),
        (UOV, "sign", "gives up while the Cryptol has tries left"),
    ),
    "the loop repeats a counter from the 200th try on": (
        ("retry.c", "(uint8_t)k)", "(uint8_t)(k - (k > 199)))"),
        (UOV, "sign", "does not try each counter in turn"),
    ),
    "Rainbow's salts do not count its vinegars": (
        ("rainbow.c", "OP_PRNG_TRIES - vinegars,", "OP_PRNG_TRIES - !!vinegars,"),
        (RAINBOW, "sign", "does not count its tries"),
    ),
    "Rainbow draws its first salt twice": (
        ("rainbow.c", "s->stream = s->ahead;", "s->ahead = s->stream;"),
        (RAINBOW, "sign", "elimination fails"),
    ),
    "block inversion has the last word on a salt": (
        ("tokens.c", "if (work->sizes.depth) {", "if (work->sizes.depth > 2) {"),
        (RAINBOW, "pool_sign", "block inversion fails"),
    ),
    "MQ-Sign leaves its key hash out": (
        ("mqsign.c", "set->key_hash_bytes, set->key_hash_bytes);", "set->key_hash_bytes, 0);"),
        (MQSIGN, "verify", OTHER_BYTES),
    ),
    "a generator fails only with a negative result": (
        (
            "work.c",
            "random->draw(random->state, out, length)",
            "random->draw(random->state, out, length) < 0",
        ),
        (UOV, "keygen", "where it should be RANDOM_FAILED"),
    ),
    "a short read from the system counts as whole": (
        ("work.c", "out += got, length -= (size_t)got;", "length = 0;"),
        (UOV, "keygen", "getrandom gives one byte"),
    ),
    "a failed key generation leaves the secret key": (
        (
            "operations.c",
            "    clear_on_failure(&work, secret_key, work.set->info.secret_key_bytes);\n",
            "",
        ),
        (UOV, "keygen", "`secret_key` is not shown to be zero"),
    ),
    "a context is not freed": (
        ("work.c", "    EVP_MD_CTX_free(work->hash_copy);\n", ""),
        (UOV, "sign", "keeps a lock, memory or a context"),
    ),
    "a secret bit is published": (
        (
            "uov.c",
            "    suffix[OP_SEED_BYTES] =",
            "    oilproof_publish(suffix[0] & 1);\n    suffix[OP_SEED_BYTES] =",
        ),
        (UOV, "sign", "branches on a secret on which the Cryptol does not"),
    ),
    "a kernel is called at other sizes": (
        ("verify.c", "op_variables(work) - first, 0,", "op_variables(work) - first - 1, 0,"),
        (UOV, "verify", "which no contract of the set has"),
    ),
    "a kernel's buffers overlap": (
        ("uov.c", "system, central, state);", "system, central, state + 1);"),
        (UOV, "sign", "overlap"),
    ),
    "a spent token is not wiped": (
        ("pool.c", "    oilproof_wipe(used->token, pool->token_bytes);\n", ""),
        (UOV, "pool_sign", "a token is not wiped"),
    ),
    "a token is spent twice": (
        ("pool.c", "discard(pool, ready);", "give(v, &v->ready, ready);"),
        (UOV, "pool_sign", "does not count the tokens"),
    ),
    "every token has one number": (
        ("pool.c", "*number = v->made++;", "*number = v->made, v->made = 1;"),
        (UOV, "pool_fill", "with 3 tokens"),
    ),
    "a child of a fork spends a token": (
        ("pool.c", " || (pool->owner && pool->owner != getpid())", ""),
        (UOV, "pool_sign", "a child on a system that ignores"),
    ),
    "a pool trusts any system to wipe it": (
        ("system.h", "return refused;", "return refused | 1;"),
        (UOV, "pool_sign", "a child on a system that ignores"),
    ),
    "a read of our keystream starts a run too soon": (
        ("aes.c", "        if (!used)\n", "        if (!used || !at)\n"),
        ("uov-r3-Is-pkc", "verify", OTHER_BYTES),
    ),
    "crypto_sign_open gives +1 for a forgery": (
        ("nist.c", "return fail(m, length, sm, smlen);", "return -fail(m, length, sm, smlen);"),
        (UOV, "verify", "0, or -1 for a failure"),
    ),
    "crypto_sign takes the system's randomness": (
        ("nist.c", "bytes,\n                      generator()))", "bytes, NULL))"),
        (UOV, "sign", "`randombytes` just if the program has it"),
    ),
    "a stream drops its pieces of one byte": (
        ("hash.c", "stream, bytes, length))", "stream, bytes, length == 1 ? 0 : length))"),
        (UOV, "verify", "a streamed message"),
    ),
    "the check of a key misses its last byte": (
        ("damage.c", "again, info->secret_key_bytes);", "again, info->secret_key_bytes - 1);"),
        (UOV, "sign", OTHER_BYTES),
    ),
    "the generator for known answers forgets a ragged block": (
        ("aes.c", "drbg->state, tail + extra,", "drbg->state, tail,"),
        (UOV, "keygen", "the state of NIST's generator"),
    ),
}


def sweep(names):
    return [pytest.param(name, marks=pytest.mark.sweep) for name in names]


@pytest.mark.parametrize("name", [*BUGS, *sweep(MORE_BUGS)])
def test_a_bug_in_the_scheme_code_is_refused(name, build, whole):
    (file, *edit), (scheme, operation, cause) = (BUGS | MORE_BUGS)[name]
    failure = whole(build((f"schemes/{file}", *edit)), scheme, operation)
    assert failure and cause in failure


def test_the_portable_table_in_the_slot_of_avx2_is_refused(build):
    old = "chosen = &oilproof_##name##_kernels;"
    new = old.replace("&", "number == OILPROOF_AVX2 ? &oilproof_portable_kernels : &")
    library = build(("schemes/backends.c", old, new))
    report = runner.prepare([UOV], library=library, kernels=["verify"]).report()
    verdicts = {r.backend: r.detail for r in report.results if r.kernel == "verify"}
    assert "gives the wrong kernels for back end" in verdicts.pop("avx2")
    assert verdicts == {"portable": "", "gfni": "", "avx512": ""}


@pytest.mark.sweep
def test_an_operation_falls_with_a_kernel_that_it_calls(build):
    library = build(("kernels/product.c", "memset(out, 0, width);", "memset(out, 1, width);"))
    report = runner.prepare([UOV], library=library, kernels=["verify"], backends=["avx2"]).report()
    (verify,) = [result for result in report.results if result.kernel == "verify"]
    assert verify.status == "unknown" and verify.cause.startswith("oilproof_avx2_public_map(")


# The set, the operation, and an edit of the Cryptol.
WRONG_TEXTS = [
    (UOV, "sign", "UOV/Specification.cry", "ctr <- [0 .. 254]", "ctr <- [0 .. 253]"),
    (UOV, "verify", "UOV/Specification.cry", "mu # (salt : Bytes 16)", "(salt : Bytes 16) # mu"),
    (UOV, "keygen", "UOV/Specification.cry", "(P1 +. transpose P1) :* O", "P1 :* O"),
    (UOV, "pool_fill", "Safeguards.cry", "reverse (split`{8} number)", "split`{8} number"),
    (UOV, "sign", "Safeguards.cry", "take`{k - 15}", "take`{k - 16}"),
    (RAINBOW, "sign", "Rainbow/Specification.cry", "used + j <= 127", "used + j <= 128"),
    (RAINBOW, "keygen", "common/Generators.cry", "k + k %^ 16", "k"),
]


@pytest.mark.parametrize("case", [WRONG_TEXTS[0], *sweep(WRONG_TEXTS[1:])], ids=str)
def test_a_wrong_specification_is_refused(case, library, tmp_path):
    name, operation, file, old, new = case
    path, scheme = model.copy(tmp_path) / file, find(name)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    failure = Prover([scheme], tmp_path).prove(Lemmas(Image(library)), scheme, operation).failure
    assert "Cryptol" in failure and "no model" not in failure
