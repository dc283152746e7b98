"""`prove --parameters`: the kernels, at the sizes of a set that the library does not have."""

import json


def test_the_kernels_of_an_own_set_are_proved(cli, tmp_path):
    def prove(field, vinegar, *more):
        row = f'name = "mine"\nfamily = "uov"\nfield = "{field}"\nvinegar = {vinegar}\noil = [6]'
        (tmp_path / "sets").write_text(f"[[set]]\n{row}")
        return cli("prove", "mine", "--parameters", tmp_path / "sets", *more)

    chosen = ("--kernel", "solve", "--kernel", "keygen", "--backend", "avx2", "--json")
    result = json.loads(prove("gf256", 9, *chosen).out)
    assert result["holds"] and "solve" in {each["kernel"] for each in result["results"]}
    assert [gap["kernel"] for gap in result["not_covered"]] == ["keygen"]
    assert prove("gf7", 9).refused("no kernels to prove")
    assert prove("gf256", 500).refused("has room for")
