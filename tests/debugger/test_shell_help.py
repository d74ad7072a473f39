"""The reference, the man page, and completion in real shells."""

import os
import pty
import re
import select
import shlex
import shutil
import subprocess

import pytest
from debuggers import ROOT, TIMEOUT_SECONDS
from installing import make, run
from programs import dump_core
from runs import TOOL, tool

MAN_PAGE = ROOT / "docs/tensorloupe.1"
OPTION = r"--[\w-]+"


def sections_of_reference():
    parts = re.split(r"(?m)^###? (.*)\n", tool("reference").stdout)
    return dict(zip(parts[1::2], parts[2::2]))


def test_the_reference_gives_each_command_the_options_of_its_help():
    sections = sections_of_reference()
    titles = [title for title in sections if title.startswith("`")]
    assert len(titles) > 20
    for title in titles:
        options = re.findall(f"(?m)^- `({OPTION})", sections[title])
        for names in re.findall(r"Shared options: (.*)\.", sections[title]):
            for name in names.split(", "):
                options += re.findall(f"(?m)^(?:- )?`({OPTION})", sections.get(name, name))
        command = re.search(r"(?:tensor|tensorloupe|\.\.\.) (\w+)[ `]", title)[1]
        in_help = re.findall(f"(?m)^  ({OPTION})", tool("help", command).stdout)
        assert sorted(options) == sorted(in_help), title


def test_the_reference_explains_no_option_twice():
    explained = re.findall(r"(?m)^- `--.*", tool("reference").stdout)
    assert len(explained) == len(set(explained)) > 40


def test_the_man_page_is_current():
    assert tool("manual").stdout == MAN_PAGE.read_text(), "run make docs"


def test_the_man_page_is_sound_and_complete():
    env = {"PATH": os.environ["PATH"], "MANWIDTH": "200", "LC_ALL": "C.UTF-8"}
    line = ["man", "--warnings=w", "--local-file", MAN_PAGE]
    done = subprocess.run(line, env=env, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    page = done.stdout
    assert page.isascii(), "it could not be pasted"

    usages = re.findall(r"(?m)^ +(\S.*?)  ", tool("--help").stdout)
    commands = re.findall(r"(?m)^(?:##|-) `(.*?)`", tool("reference").stdout)
    sources = "".join(path.read_text() for path in (ROOT / "core").rglob("*.c"))
    variables = re.findall(r'(?:getenv\(|files_user_path\([^,]*, |_variable = )"(\w+)"', sources)
    assert min(len(usages), len(commands), len(variables)) > 10
    assert [each for each in (*usages, *commands, *variables) if each not in page] == []
    statuses = re.findall(r"(?m)^ {7}(\d+)", page.partition("\nEXIT STATUS")[2])
    assert statuses == ["0", "1", "2", "3", "128"]


class Shell:
    """An interactive shell on a terminal, in which tensorloupe's own arguments are only printed."""

    def __init__(self, argv, setup, folder, env):
        self._terminal, other_end = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), other_end)
        self._process = subprocess.Popen(
            ["setsid", "--ctty", *argv], cwd=folder, env=env, **streams
        )
        os.close(other_end)
        self._type(f"{setup}\nprintf '<%s>' ready; printf '%s\\n' end-of-words\n")

    def _type(self, keys):
        os.write(self._terminal, keys.encode())
        shown = b""
        while b">end-of-words" not in shown:
            assert select.select([self._terminal], [], [], TIMEOUT_SECONDS)[0], shown
            shown += os.read(self._terminal, 4096)
        return shown.decode(errors="replace")

    def complete(self, line):
        """The words after a Tab. Ctrl-A and Ctrl-E go to the ends of the line."""
        shown = self._type(f"tensorloupe {line}\t\x01printf '<%s>' \x05; echo end-of-words\n")
        return shown.rpartition("<tensorloupe><")[2].partition(">end-of-words")[0].split("><")

    def close(self):
        self._process.kill()
        self._process.wait()
        os.close(self._terminal)


STARTING = {"bash": ["bash", "--norc"], "zsh": ["zsh", "-f"], "fish": ["fish"]}
FROM_THE_COMMAND = {
    "bash": 'eval "$(tensorloupe completion bash)"',
    "zsh": 'bindkey -e; eval "$(tensorloupe completion zsh)"',
    "fish": "tensorloupe completion fish | source",
}
FROM_THE_FILES = {
    "bash": "source $XDG_DATA_DIRS/bash-completion/completions/tensorloupe",
    "zsh": "bindkey -e; fpath+=($XDG_DATA_DIRS/zsh/site-functions); autoload compinit; compinit -u",
    "fish": "",
}
# What is typed before the Tab, and the last word after it.
CASES = {
    "lay": "layout",
    "--v": "--version",
    "layout g": "generate",
    "layout generate --st": "--string-abi",
    "layout generate --string-abi o": "old",
    "setup l": "lldb",
    "setup gdb --w": "--write",
    "completion f": "fish",
    "help com": "compare",
    "merge a.json --l": "--limit",
    "merge ran": "rank 0.json",
    "gdb -c cö": "cöre 1",
    "core cö": "cöre 1",
    "core --sy": "--sysroot",
    "core missing who": "whose",
    "core missing list --nonf": "--nonfinite",
    "core missing list --j": "--json",
    "core missing stack --thread a": "all",
    "core missing list --group h": "holder",
    "core missing list --group=s": "--group=shape",
    "core missing print t --dtype bfl": "bfloat16",
    "core missing plot t --out ran": "rank 0.json",
    "core missing --gpu-core=ran": "--gpu-core=rank 0.json",
    "pid 1 2 compare --fr": "--from-disk",
    "core 'cöre 1' stats weig": "weights",
    "core ~/cöre\\ 1 stats weig": "weights",
}


@pytest.fixture(scope="module")
def folder(torch, tmp_path_factory):
    """It has a core, another file, and an installation."""
    folder = tmp_path_factory.mktemp("shells")
    script = "import os, numpy; weights = numpy.ones(2); os.abort()"
    dump_core([torch.python, "-c", script], folder).rename(folder / "cöre 1")
    (folder / "rank 0.json").touch()
    make(ROOT, "install", f"PREFIX={folder}/prefix")
    # Without it, fish starts a process that reads every man page.
    (folder / ".local/share/fish/generated_completions").mkdir(parents=True)
    yield folder
    shutil.rmtree(folder)


def test_tab_in_each_shell(folder):
    env = {
        "PATH": f"{folder}/prefix/bin:{os.environ['PATH']}",
        "HOME": str(folder),
        "TERM": "xterm",
        "LC_ALL": "C.UTF-8",
    }
    for name, argv in STARTING.items():
        for setup, more in (
            (FROM_THE_COMMAND[name], {}),
            (FROM_THE_FILES[name], {"XDG_DATA_DIRS": f"{folder}/prefix/share"}),
        ):
            shell = Shell(argv, setup, folder, {**env, **more})
            try:
                completed = {line: shell.complete(line)[-1] for line in CASES}
            finally:
                shell.close()
            assert completed == CASES, f"{name}: {setup}"


def offers(line):
    return tool("complete", "--words", *shlex.split(line)).stdout.splitlines()


def test_offers_come_with_their_meanings():
    assert offers("core missing list --nonf") == [
        "--nonfinite\tonly tensors that hold a NaN or an infinity"
    ]
    subcommands = re.findall(r"(?m)^  tensorloupe (\S+)", tool("--help").stdout)
    assert [offer.partition("\t")[0] for offer in offers("''")] == list(dict.fromkeys(subcommands))


@pytest.mark.parametrize("line", ["nothing ''", "core ''", "pid ''", "--x=y", "gdb --", "'' ''"])
def test_lines_with_nothing_to_offer(line):
    assert offers(line) == []


def test_wrong_uses():
    assert "bash|zsh|fish" in tool("completion", "csh", status=2).stderr
    assert "bash|zsh|fish" in tool("completion", status=2).stderr
    assert "tensorloupe completion SHELL" in tool("complete", env={}, status=2).stderr
    assert run(TOOL, "complete", "a", "b", "c", env={"COMP_LINE": "t", "COMP_POINT": "99"}) == ""
