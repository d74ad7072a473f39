"""A host written against a release's C header still runs, and still compiles."""

import re
import subprocess

import pytest
from debuggers import ROOT, TIMEOUT_SECONDS
from released import FOLDERS, broken_keys, build_host, children, label, pins

HEADER = ROOT / "core/include/tensorloupe.h"
# A host allocates these and the library reads them, with no `size` to say where they end.
FIXED_SIZE = ("tl_value", "tl_branch")


@pytest.fixture(scope="module", params=FOLDERS, ids=label)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def header(release):
    return re.sub(r"/\*.*?\*/", "", (release / "tensorloupe.h").read_text(), flags=re.S)


@pytest.fixture(scope="module")
def host(release, scratch):
    return build_host(release, scratch("released-hosts") / release.name)


def structs(header):
    return dict(re.findall(r"struct (tl_\w+) \{(.*?)\};", header, re.S))


def prototypes(header):
    return {
        name: whole for whole, name in re.findall(r"(?m)^(TL_EXPORT[^(]*\b(\w+)\([^;]*;)", header)
    }


def member_names(body):
    plain = re.sub(r"\(\*(\w+)\)\([^;]*\)", r"\1", body)
    return re.findall(r"(\w+)(?:\[\w+\])?[,;]", plain)


def complaints(source):
    """What the compiler says of the source, once it has read today's header."""
    line = ["gcc", "-std=c11", "-D_GNU_SOURCE", "-Werror", "-fsyntax-only", "-include", HEADER]
    done = subprocess.run([*line, "-xc", "-"], input=source, capture_output=True, text=True)
    return done.stderr if done.returncode else ""


def static_asserts(facts):
    return "".join(f'_Static_assert({fact}, "{fact}");\n' for fact in facts)


def test_the_host_calls_every_function(header, host):
    imported = subprocess.check_output(["nm", "-D", "--undefined-only", host], text=True)
    assert set(re.findall(r"\btl_\w+", imported)) == set(prototypes(header))


def test_the_host_gets_its_answers_with_any_number_of_callbacks(release, header, host):
    for count in range(structs(header)["tl_host"].count("(*") + 1):
        line = [host, "check", release / "host.yaml", str(count)]
        done = subprocess.run(line, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
        assert done.returncode == 0, f"with {count} callbacks: {done.stderr}"


def test_the_json_of_children(release, host):
    assert broken_keys(pins(release)["json of children"], children(release, host)) == {}


def test_the_host_compiles_with_todays_header(release):
    source = (release / "host.c").read_text().replace('#include "tensorloupe.h"', "")
    assert complaints(source) == ""


def test_members_keep_their_offsets_and_types(header):
    source, facts = "", []
    for name, body in structs(header).items():
        now, then = f"struct {name}", f"struct released_{name}"
        source += f"{then} {{{body}}};\n"
        for member in member_names(body):
            types = ", ".join(f"__typeof__((({each} *)0)->{member})" for each in (now, then))
            facts.append(f"offsetof({now}, {member}) == offsetof({then}, {member})")
            facts.append(f"__builtin_types_compatible_p({types})")
        facts.append(f"sizeof({now}) {'==' if name in FIXED_SIZE else '>='} sizeof({then})")
    assert facts
    assert complaints(source + static_asserts(facts)) == ""


def test_enumerators_keep_their_values(header):
    bodies = re.findall(r"enum (?:\w+ )?(\{.*?\};)", header, re.S)
    source = "".join(f"enum {body.replace('TL_', 'RELEASED_TL_')}\n" for body in bodies)
    facts = [f"(int){name} == RELEASED_{name}" for name in re.findall(r"TL_\w+", "".join(bodies))]
    assert facts
    assert complaints(source + static_asserts(facts)) == ""


def test_functions_and_typedefs_keep_their_types(header):
    """C allows a declaration to be repeated only if it is the same."""
    source = "".join(f"__typeof__({name}) *has_{name};\n" for name in prototypes(header))
    repeated = [*prototypes(header).values(), *re.findall(r"typedef [^;]*;", header)]
    assert complaints(source + "\n".join(repeated)) == ""
