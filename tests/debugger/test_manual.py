"""The manual's links lead somewhere, and its examples give the output that they show.

The guides to a GPU, a rescue, MPI, a type's description and an IDE are followed beside the other
tests of those subjects.
"""

import ast
import os
import re
import shlex
import subprocess

import pytest
from debuggers import ROOT, TIMEOUT_SECONDS
from programs import CACHE, digest, dump_core, wait_until
from runs import TOOL, tool

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.S | re.M)
# What differs from one run to the next: addresses, pids, and the numbers of GDB's results.
VARYING = re.compile(r"0x[0-9a-f]+|(?<=process )\d+|(?<=^\$)\d+", re.M)


def blocks(page, language):
    return [text for tag, text in BLOCK.findall((ROOT / page).read_text()) if tag == language]


def steps(sessions, prompt):
    """Each command that follows the prompt, with the output that is shown for it."""
    for session in sessions:
        for step in re.split(f"(?m)^{re.escape(prompt)}", session)[1:]:
            command, _, expected = step.partition("\n")
            yield command, expected


def check_output(shown, expected):
    """A line of three dots stands for any lines."""
    lines = VARYING.sub("", expected).splitlines(keepends=True)
    pattern = "".join("(.*\n)*?" if line == "...\n" else re.escape(line) for line in lines)
    assert re.fullmatch(pattern, VARYING.sub("", shown)), f"{shown}\nis not\n{expected}"


# ---- Links


def prose(page):
    return BLOCK.sub("", page.read_text())


def links(page):
    """Each as the file that it leads to, and the anchor there."""
    for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        if not target.startswith(("http://", "https://")):
            name, _, anchor = target.partition("#")
            yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_anchor_resolves(page):
    broken = [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    assert set(others) - {path for path, _ in links(readme)} == set()


def test_the_code_names_only_pages_that_exist():
    line = ["grep", "-rhoIE", r"docs/[a-z-]+\.md", "core", "plugin", "scripts", "tests", "Makefile"]
    named = subprocess.check_output(line, cwd=ROOT, text=True).split()
    assert [page for page in named if not (ROOT / page).exists()] == []


def test_the_readmes_examples_are_from_guides_that_are_followed_here():
    for prompt, guide in (("(gdb) ", "docs/cpp.md"), ("$ tensorloupe ", "docs/nan.md")):
        ((command, expected),) = steps(blocks("README.md", ""), prompt)
        check_output(dict(steps(blocks(guide, ""), prompt))[command], expected)


# ---- Guides that start from Python


def programs_of(page):
    """Each Python program, with the sessions that come between it and the next."""
    programs = []
    for language, text in BLOCK.findall((ROOT / page).read_text()):
        if language == "python":
            programs.append((text, []))
        elif not language:
            programs[-1][1].append(text)
    return programs


def follow_on_a_core(source, sessions, torch, folder):
    (folder / "train.py").write_text(source)
    dump_core([torch.python, "train.py"], folder).rename(folder / "core")
    commands = list(steps(sessions, "$ tensorloupe "))
    assert commands
    for command, expected in commands:
        check_output(tool(*shlex.split(command), cwd=folder).stdout, expected)
    (folder / "core").unlink()


def test_it_crashed(torch, bag, tmp_path):
    (tmp_path / "bag.so").symlink_to(bag)
    follow_on_a_core(*programs_of("docs/crash.md")[0], torch, tmp_path)


def test_an_operator_made_the_nan(torch, tmp_path):
    follow_on_a_core(*programs_of("docs/nan.md")[0], torch, tmp_path)


def test_the_nan_came_with_the_data(torch, tmp_path):
    follow_on_a_core(*programs_of("docs/nan.md")[1], torch, tmp_path)
    check = "import numpy; print(numpy.argwhere(numpy.isnan(numpy.load('batch.npy'))).tolist())"
    assert ast.literal_eval(
        subprocess.check_output([torch.python, "-c", check], cwd=tmp_path, text=True)
    ) == [[417, 2]]


def test_it_runs_out_of_memory(torch, tmp_path):
    follow_on_a_core(*programs_of("docs/memory.md")[0], torch, tmp_path)


def test_it_hangs(torch, tmp_path):
    """Only the program's own frame is compared, since the others depend on the Python."""
    ((source, (session, *_)),) = programs_of("docs/hang.md")
    own_frame = re.search(r"(?m)^train \(.*\n(  .*\n)+", session)[0]
    (tmp_path / "train.py").write_text(source)
    with subprocess.Popen([torch.python, "train.py"], cwd=tmp_path) as process:

        def stack():
            return tool("pid", process.pid, "stack", status=(0, 1, 3)).stdout

        try:
            wait_until(lambda: "  step = 3\n" in stack() and "get (queue.py:" in stack())
            assert own_frame in stack()
        finally:
            process.kill()


# ---- Sessions in GDB


def run_in_gdb(gdb, arguments, commands, folder):
    """The output of each command, with whatever the program and its breakpoints print."""
    separator = "=== next ==="
    line = [TOOL, "gdb", "-nx", "-batch"]
    for command in commands:
        line += ["-ex", f"echo {separator}\\n", "-ex", command]
    done = subprocess.run(
        [*line, "--args", *arguments],
        cwd=folder,
        env={**os.environ, "GDB": gdb},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    return done.stdout.split(f"{separator}\n")[1:]


@pytest.mark.slow
def test_catching_the_nan(torch, request, tmp_path):
    (source, _), (_, (*_, stop)) = programs_of("docs/nan.md")
    (tmp_path / "train.py").write_text(source)
    commands = ["tensor catch nan", "run"]
    _, shown = run_in_gdb(request.config.option.gdb, [torch.python, "train.py"], commands, tmp_path)
    check_output(shown, f"...\n{stop}...\n")


@pytest.fixture
def cpp_example(torch):
    """The program of docs/cpp.md. Its source has a lasting path, so that the build is kept."""
    (text,) = blocks("docs/cpp.md", "cpp")
    source = CACHE / f"manual-{digest(text)}" / "main.cpp"
    if not source.exists():
        source.parent.mkdir(parents=True, exist_ok=True)
        own_copy = source.with_suffix(f".{os.getpid()}")
        own_copy.write_text(text)
        own_copy.rename(source)
    return torch.build(source)


@pytest.mark.slow
@pytest.mark.parametrize("page", ["cpp.md", "usage.md", "editing.md", "diagnosis.md"])
def test_a_value_is_wrong_in_cpp(cpp_example, page, request, tmp_path):
    """The look-up pages use the guide's program too."""
    session = list(steps(blocks(f"docs/{page}", ""), "(gdb) "))
    assert session
    if page == "usage.md":
        session = [("run", "...\n"), ("frame function main", "...\n"), *session]
    commands = [command for command, _ in session]
    outputs = run_in_gdb(request.config.option.gdb, [cpp_example], commands, tmp_path)
    assert len(outputs) == len(session)
    for shown, (_, expected) in zip(outputs, session):
        check_output(shown, expected)
