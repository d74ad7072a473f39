"""core/base/utf8.c, on every character, against Python's own."""

import ctypes
import itertools
import re
import subprocess
import sys
import unicodedata

import pytest
from debuggers import ROOT


@pytest.fixture(scope="module")
def utf8(tmp_path_factory):
    path = tmp_path_factory.mktemp("utf8") / "utf8.so"
    source = ROOT / "core/base/utf8.c"
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{ROOT}/core", source, "-o", path], check=True)
    library = ctypes.CDLL(str(path))
    library.utf8_decode.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_void_p]
    library.utf8_is_printable.restype = library.utf8_is_alphanumeric.restype = ctypes.c_bool
    return library


def decode(utf8, data):
    character = ctypes.c_uint32()
    size = utf8.utf8_decode(data, len(data), ctypes.byref(character))
    return chr(character.value) if size else ""


def test_every_character_there_and_back(utf8):
    buffer = ctypes.create_string_buffer(4)
    for code in range(sys.maxunicode + 1):
        size = utf8.utf8_encode(code, buffer)
        assert buffer[:size] == chr(code).encode(errors="ignore")
        assert size == 0 or decode(utf8, buffer[:size]) == chr(code)
    assert utf8.utf8_encode(sys.maxunicode + 1, buffer) == 0


def test_bytes_that_are_no_character(utf8):
    edges = (0, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0)
    for count in range(4):
        for data in map(bytes, itertools.product(range(256), *[edges] * count)):
            first = data.decode(errors="surrogateescape")[0]
            assert decode(utf8, data) == ("" if "\udc80" <= first <= "\udcff" else first), data


def test_no_text_goes_through_the_locale():
    used = subprocess.check_output(["nm", "-D", "-u", ROOT / "build/tensorloupe"], text=True)
    assert re.findall(r" (?:mb|wc|isw|tow)\w+", used) == []


def test_the_classes_of_characters(utf8):
    """Of those that Unicode 3.2 has, since every Python and every C library knows them."""
    for code in range(0x30000):
        if unicodedata.ucd_3_2_0.category(chr(code)) == "Cn":
            continue
        category = unicodedata.category(chr(code))
        assert utf8.utf8_is_printable(code) == (category not in ("Cc", "Cs", "Zl", "Zp")), code
        if category[0] in "LPZC" or category == "Nd":
            assert utf8.utf8_is_alphanumeric(code) == (category[0] in "LN"), code
    assert not any(map(utf8.utf8_is_printable, (0x378, 0xFFFF, 0x110000)))
