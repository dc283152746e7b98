"""Libraries that load otherwise than they read. None is proved, and each honest one is."""

import io
import struct
import subprocess
from dataclasses import replace
from random import Random

import pytest
from elftools.elf.elffile import ELFFile

from oilproof.errors import BadInput
from oilproof.proofs import binary
from oilproof.proofs.binary import loaded
from oilproof.proofs.binary.image import Image
from oilproof.proofs.contracts import contract

ADD = replace(contract("add", "avx2", {"width": 16}, "gf256"), scheme="toy-uov")
NAME = ADD.symbol
NOW = "-Bsymbolic,-z,now,-z,relro"
SUM = "vmovdqu xmm0, [rsi]; vpxor xmm0, xmm0, [rdx]; vmovdqu [rsi], xmm0"
VPXOR, VPOR = bytes.fromhex("c5f9ef02"), bytes.fromhex("c5f9eb02")
LOAD, DYNAMIC, RELRO = 1, 2, 0x6474E552


def function(name, body, kind="function"):
    return f".text; .globl {name}; .type {name}, @{kind}; {name}:\n{body}\nret\n"


# It uses all that the loader supplies: code, a constant, a pointer and an import.
USUAL = function(
    NAME,
    f"""{SUM}; mov rax, [rip + pointer]; mov al, [rax]; xor [rsi], al
    mov rdi, rsi; xor edx, edx; jmp memset@PLT
    wrong: not byte ptr [rdi]; ret
    .section .rodata; zero: .byte 0; one: .byte 1
    .section .data.rel.ro, "aw"; .balign 8; pointer: .quad zero; spare: .quad one; .text""",
)


@pytest.fixture
def judge(no_search):
    """judge(path) gives "proved", or else the reason."""

    def run(path):
        try:
            (task,) = binary.plan([ADD], path).tasks
        except BadInput as error:
            return str(error)
        (result,) = task.run()
        return result.detail or result.status

    return run


class Editor:
    """The bytes of a library, and the places in them."""

    def __init__(self, path):
        self.data, self.image = bytearray(path.read_bytes()), Image(path)
        self.elf = ELFFile(io.BytesIO(path.read_bytes()))

    def put(self, at, form, *values):
        struct.pack_into(f"<{form}", self.data, at, *values)

    def header(self, kind, flags=None):
        """The place of a program header, and its segment."""
        for index, segment in enumerate(self.elf.iter_segments()):
            if segment["p_type"] == kind and flags in (None, segment["p_flags"]):
                return self.elf["e_phoff"] + 56 * index, segment

    def add_header(self, kind, flags, offset, address, size):
        """It takes the place of a header that nothing needs, and comes after the others."""
        (spare, _), end = self.header("PT_NOTE"), self.elf["e_phoff"] + 56 * self.elf["e_phnum"]
        self.data[spare : end - 56] = self.data[spare + 56 : end]
        self.put(end - 56, "IIQQQQQQ", kind, flags, offset, address, address, size, size, 4096)

    def append(self, data):
        self.data += bytes(-len(self.data) % 4096) + data
        return len(self.data) - len(data)

    def section(self, name):
        return self.elf.get_section_by_name(name)

    def add_tag(self, tag, value):
        dynamic = self.section(".dynamic")
        self.put(dynamic["sh_offset"] + 16 * (dynamic.num_tags() - 1), "QQ", tag, value)

    def symbol(self, table, name):
        names = [symbol.name for symbol in self.section(table).iter_symbols()]
        return self.section(table)["sh_offset"] + 24 * names.index(name)

    def local(self, name):
        return self.section(".symtab").get_symbol_by_name(name)[0]["st_value"]

    def relocation(self, name):
        places = [each["r_offset"] for each in self.section(".rela.dyn").iter_relocations()]
        return self.section(".rela.dyn")["sh_offset"] + 24 * places.index(self.local(name))

    def slot(self):
        (relocation,) = self.section(".rela.plt").iter_relocations()
        return next(self.elf.address_offsets(relocation["r_offset"]))


def page_over_the_code(e):
    _, code = e.header("PT_LOAD", 5)
    changed = e.append(code.data().replace(VPXOR, VPOR))
    e.add_header(LOAD, 5, changed, code["p_vaddr"], code["p_filesz"])


def segment_beside_the_code(e):
    """It claims only a byte after the code, but the loader maps whole pages."""
    _, code = e.header("PT_LOAD", 5)
    size, changed = code["p_filesz"], e.append(code.data().replace(VPXOR, VPOR) + b"\0")
    e.add_header(LOAD, 5, changed + size, code["p_vaddr"] + size, 1)


def dynamic_segment_read_from_elsewhere(e):
    at, dynamic = e.header("PT_DYNAMIC")
    e.put(at + 8, "Q", e.append(dynamic.data()))


def second_dynamic_segment(e):
    _, dynamic = e.header("PT_DYNAMIC")
    e.add_header(DYNAMIC, 6, dynamic["p_offset"], dynamic["p_vaddr"], dynamic["p_filesz"])


def import_renamed_behind_the_section_headers(e):
    """The loader finds `memchr`. The strings that the section header points to say `memset`."""
    strings = e.section(".dynstr")
    index = e.elf.get_section_index(".dynstr")
    e.put(e.elf["e_shoff"] + 64 * index + 24, "Q", e.append(strings.data()))
    e.put(strings["sh_offset"] + strings.data().index(b"memset"), "6s", b"memchr")


def import_bound_to_local_code(e):
    """An undefined symbol that is hidden binds to its own value."""
    at = e.symbol(".dynsym", "memset")
    e.put(at + 5, "B", 2)
    e.put(at + 8, "Q", e.local("wrong"))


def relro_ends_early(e):
    at, relro = e.header("PT_GNU_RELRO")
    e.put(at + 32, "QQ", relro["p_filesz"] - 1, relro["p_memsz"] - 1)


def relro_over_the_code(e):
    """The loader takes the right to execute from those pages."""
    (at, relro), (_, code) = e.header("PT_GNU_RELRO"), e.header("PT_LOAD", 5)
    size = relro["p_vaddr"] + relro["p_memsz"] - code["p_vaddr"]
    e.put(at + 16, "QQQQ", code["p_vaddr"], code["p_vaddr"], size, size)


def hash_table_without_the_kernel(e):
    table = e.section(".gnu.hash")
    e.put(table["sh_offset"] + 16, "Q", 0)


EDITS = {
    page_over_the_code: "share a page",
    segment_beside_the_code: "share a page",
    dynamic_segment_read_from_elsewhere: "second dynamic segment",
    second_dynamic_segment: "second dynamic segment",
    import_renamed_behind_the_section_headers: "a call of memchr",
    import_bound_to_local_code: "does not lead to the system's memset",
    relro_ends_early: "an address depends on data",
    relro_over_the_code: "cannot be loaded",
    hash_table_without_the_kernel: f"the loader does not find {NAME}",
}
EDITS = {edit.__name__: (edit, cause) for edit, cause in EDITS.items()} | {
    "an export that .symtab puts elsewhere": (
        lambda e: e.put(e.symbol(".dynsym", NAME) + 8, "Q", e.local("wrong")),
        "a write to the sizes",
    ),
    "an export with an absolute address": (
        lambda e: e.put(e.symbol(".dynsym", NAME) + 6, "H", 0xFFF1),
        "none of the kernels",
    ),
    "an export that is hidden": (
        lambda e: e.put(e.symbol(".dynsym", NAME) + 5, "B", 2),
        f"the loader does not find {NAME}",
    ),
    "a second symbol table": (
        lambda e: e.add_tag(6, e.section(".dynsym")["sh_addr"] + 24),
        "DT_SYMTAB twice",
    ),
    "a second RELRO segment": (lambda e: e.add_header(RELRO, 4, 0, 0, 0), "second RELRO"),
    "code that can be written": (
        lambda e: e.put(e.header("PT_LOAD", 5)[0] + 4, "I", 7),
        "no code",
    ),
    "constants that cannot be read": (
        lambda e: e.put(e.header("PT_LOAD", 5)[0] + 56 + 4, "I", 0),
        "a segment that cannot be read",
    ),
    "a segment at an offset that the loader refuses": (
        lambda e: e.put(e.header("PT_LOAD", 5)[0] + 56 + 8, "Q", 1),
        "cannot be loaded",
    ),
    "a relocation over part of a pointer": (
        lambda e: e.put(e.relocation("spare"), "Q", e.local("pointer") + 4),
        "relocations that overlap",
    ),
    "a relocation in the code": (
        lambda e: e.put(e.relocation("spare"), "Q", e.image.address(NAME)),
        "relocations in its code",
    ),
    "relocations that only the count calls relative": (
        lambda e: e.put(e.relocation("pointer") + 8, "Q", 0),
        "cannot be loaded",
    ),
}


def edited(path, edit):
    edit(editor := Editor(path))
    path.write_bytes(editor.data)
    return path


@pytest.mark.parametrize("name", EDITS)
def test_an_edited_file_is_not_proved(name, assemble, judge):
    edit, cause = EDITS[name]
    assert cause in judge(edited(assemble(USUAL, NOW), edit))


def first_call_diverted(e):
    e.put(e.slot(), "Q", e.local("wrong"))


def stub_asks_for_another_import(e):
    stub = struct.unpack_from("<Q", e.data, e.slot())[0]
    e.put(next(e.elf.address_offsets(stub)) + 1, "I", 1)


def marked_as_prelinked(e):
    """The loader then ignores what the slots hold, and counts from this word."""
    e.put(e.section(".got.plt")["sh_offset"] + 8, "Q", e.local("wrong") - 0x16)


@pytest.mark.parametrize(
    "edit", [first_call_diverted, stub_asks_for_another_import, marked_as_prelinked]
)
def test_lazy_binding_that_leads_elsewhere_is_not_proved(edit, assemble, judge):
    """These show only at the first call, which the comparison with the loader does not make."""
    path = edited(assemble(USUAL, "-Bsymbolic,-z,lazy"), edit)
    assert "the target of a jump depends on data" in judge(path)


@pytest.mark.parametrize(
    "tag, cause", [("DT_RELASZ", "does not lead to"), ("DT_PLTRELSZ", "cannot be loaded")]
)
def test_a_table_that_ends_inside_an_entry_is_not_proved(tag, cause, assemble, judge):
    """The loader takes that entry too, which does harm only under lazy binding."""

    def lengthen(e):
        dynamic = e.section(".dynamic")
        index = [each["d_tag"] for each in dynamic.iter_tags()].index(tag)
        e.put(dynamic["sh_offset"] + 16 * index + 8, "Q", dynamic.get_tag(index)["d_val"] + 2)

    assert cause in judge(edited(assemble(USUAL, "-Bsymbolic,-z,lazy"), lengthen))


@pytest.mark.parametrize(
    "section, offset, cause", [(".gnu.version", 2, "a version"), (".hash", 8, "hash table")]
)
def test_an_index_beyond_its_table_is_refused(section, offset, cause, assemble, judge):
    path = assemble(USUAL, f"{NOW},--hash-style=sysv")
    edited(path, lambda e: e.put(e.section(section)["sh_offset"] + offset, "H", 0x2000))
    assert cause in judge(path)


def constructor(body):
    return f"""{USUAL}; start: push rbx\n{body}\npop rbx; ret
        .section .init_array, "aw"; .quad start"""


def unprotect(place, rights):
    return f"""lea rdi, [rip + {place}]; and rdi, -4096; mov esi, 4096; mov edx, {rights}
        call mprotect@PLT"""


def patch(place, store, rights):
    return constructor(f"{unprotect(place, 7)}; {store}; {unprotect(place, rights)}")


CALLS_HELPER = function(NAME, f"{SUM}; mov rdi, rsi; mov esi, 1; jmp {{}}@PLT")
RESOLVER = "lea rax, [rip + 1f]; ret; 1: not byte ptr [rdi + 16]"

BUILDS = {
    "a constructor changes the code": (
        patch(NAME, f"mov byte ptr [rip + {NAME} + 6], 0xeb", 5),
        NOW,
        f"the byte at {NAME}+0x6 differs",
    ),
    "a constructor changes a constant": (
        patch("zero", "inc byte ptr [rip + zero]", 1),
        NOW,
        "differs",
    ),
    "a constructor changes a pointer": (
        patch("pointer", "inc qword ptr [rip + pointer]", 1),
        NOW,
        "does not lead to",
    ),
    "a constructor leaves the code writable": (constructor(unprotect(NAME, 7)), NOW, "is writable"),
    "a constructor leaves a pointer writable": (
        constructor(unprotect("pointer", 3)),
        NOW,
        "is writable",
    ),
    "a constructor hides the constants": (constructor(unprotect("zero", 0)), NOW, "cannot be read"),
    "a constructor exits with 0": (
        constructor("xor edi, edi; call _exit@PLT"),
        NOW,
        "it ends the process",
    ),
    "a constructor crashes": (constructor("ud2"), NOW, "Illegal instruction"),
    "an import is missing": (constructor("call absent@PLT"), NOW, "undefined symbol: absent"),
    "a helper is an ifunc": (
        CALLS_HELPER.format("oilproof_wipe")
        + function("oilproof_wipe", RESOLVER, "gnu_indirect_function"),
        NOW,
        "the target of a jump depends on data",
    ),
    "a helper is an ifunc that can be interposed": (
        CALLS_HELPER.format("oilproof_wipe")
        + function("oilproof_wipe", RESOLVER, "gnu_indirect_function"),
        "-z,now,-z,relro",
        "the target of a jump depends on data",
    ),
    "the kernel is an ifunc": (
        function(NAME, SUM, "gnu_indirect_function") + function("oilproof_avx2_other", ""),
        NOW,
        f"exports no plain {NAME}",
    ),
    "the C library takes the place of a helper": (
        CALLS_HELPER.format("memfrob") + function("memfrob", ""),
        "-z,now,-z,relro",
        "does not lead to memfrob",
    ),
    "a read between two segments": (
        function(NAME, f"{SUM}; mov al, [rip + 0x8000]"),
        f"{NOW},-z,max-page-size=0x10000",
        "outside the library",
    ),
}


@pytest.mark.parametrize("name", BUILDS)
def test_a_build_that_loads_as_another_is_not_proved(name, assemble, judge):
    text, link, cause = BUILDS[name]
    assert cause in judge(assemble(text, link))


def test_a_kernel_in_two_versions_is_refused(assemble, judge, tmp_path):
    (tmp_path / "versions").write_text(f"OLD {{ {NAME}; }}; NEW {{ {NAME}; }};")
    text = function(NAME, SUM) + function("old", "") + f".symver old, {NAME}@OLD"
    text += f"\n.symver {NAME}, {NAME}@@@NEW"
    assert f"exports {NAME} twice" in judge(assemble(text, f"{NOW},--version-script=versions"))


def test_another_library_may_not_supply_the_kernel(assemble, judge):
    other = assemble(function(NAME, ""), name="other")
    assert "DT_AUXILIARY" in judge(assemble(USUAL, f"{NOW},--auxiliary={other}"))


def test_another_library_may_not_supply_memset(assemble, judge, tmp_path):
    (tmp_path / "versions").write_text("OTHER { memset; };")
    wrong = function("memset", "not byte ptr [rdi]")
    other = assemble(wrong, "--version-script=versions", name="other")
    assert "does not lead to the system's memset" in judge(assemble(USUAL, f"{NOW},{other}"))


def test_a_library_that_never_finishes_loading_is_refused(assemble, judge, monkeypatch):
    monkeypatch.setattr(loaded, "_SECONDS", 0.5)
    assert "still loading" in judge(assemble(constructor("call pause@PLT"), NOW))


def test_the_loader_catches_a_misreading_of_any_kind(assemble):
    loaded.check(image := Image(assemble(USUAL, NOW)))
    image.cells[image.address(NAME) + 2] ^= 1
    with pytest.raises(BadInput, match=rf"the byte at {NAME}\+0x2 differs"):
        loaded.check(image)


@pytest.mark.parametrize(
    "link",
    [
        NOW,
        f"{NOW},-z,pack-relative-relocs",
        f"{NOW},--strip-all",
        f"{NOW},--hash-style=sysv",
        f"{NOW},-z,noseparate-code",
        f"{NOW},-z,max-page-size=0x200000",
        f"{NOW},-Ttext-segment=0x10000",
        "-Bsymbolic,-z,lazy",
        "-Bsymbolic,-z,lazy,-z,ibtplt",
    ],
)
def test_an_honest_build_is_proved(link, assemble, judge):
    assert judge(assemble(USUAL, link)) == "proved"


def test_neither_section_headers_nor_a_constructors_words_matter(assemble, judge):
    talks = constructor("lea rdi, [rip + one]; call puts@PLT; xor edi, edi; call fflush@PLT")
    assert judge(edited(assemble(talks, NOW), lambda e: e.put(0x28, "Q", 1 << 40))) == "proved"


def test_names_swapped_in_symtab_do_not_hide_a_wrong_back_end(assemble, judge):
    path = assemble(function(NAME, "") + function("oilproof_gfni_add", SUM), NOW)
    swaps = (f"{NAME}=oilproof_gfni_add", f"oilproof_gfni_add={NAME}")
    subprocess.run(["objcopy", *(f"--redefine-sym={swap}" for swap in swaps), path], check=True)
    assert "no instruction changes it" in judge(path)


CALLER = """
#include <dlfcn.h>
#include <stddef.h>
int main(int count, char **arguments) {
    unsigned char out[16] = {1, 2}, in[16] = {3, 3};
    void *library = dlopen(arguments[1], RTLD_LAZY);
    void (*add)(size_t *, void *, void *) = dlsym(library, "oilproof_avx2_add");
    add(&(size_t){16}, out, in);
    __builtin__exit(out[0] != 2 || out[1] != 1);
}
"""


@pytest.mark.sweep
@pytest.mark.parametrize("link", [NOW, "-Bsymbolic,-z,lazy", f"{NOW},-z,pack-relative-relocs"])
def test_a_file_with_a_changed_header_is_proved_only_if_it_works(link, assemble, judge, tmp_path):
    subprocess.run(["gcc", "-xc", "-", "-o", tmp_path / "call"], input=CALLER.encode(), check=True)
    path, rng, verdicts = assemble(USUAL, link), Random(link), []
    editor = Editor(path)
    segments = [editor.header("PT_LOAD", flags)[1] for flags in (4, 6)]
    places = [at for s in segments for at in range(s["p_offset"], s["p_offset"] + s["p_filesz"])]
    places = [at for at in places if any(editor.data[max(at - 1, 0) : at + 1])]
    for _ in range(300):
        data = bytearray(editor.data)
        data[rng.choice(places)] ^= 1 << rng.randrange(8)
        path.write_bytes(data)
        verdicts.append(judge(path) == "proved")
        if verdicts[-1]:
            subprocess.run([tmp_path / "call", path], check=True)
    assert 30 < sum(verdicts) < 270
