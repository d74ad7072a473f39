"""Loading the plugin, and what it says about itself."""

import shutil
import subprocess

from debuggers import ROOT, Gdb


def test_loading_is_silent_repeatable_and_changes_no_setting(start, torch):
    with start(root=None) as debugger:
        debugger.launch([torch.build("minimal.cpp", "g++")])
        show = {"gdb": "show print", "lldb": "settings show target"}[debugger.name]
        settings, log = debugger.run(show), debugger.log()
        assert debugger.load_plugin() == ""
        debugger.run("tensor config precision 2")
        assert debugger.load_plugin() == ""
        assert debugger.alone("ones").endswith("\ntensor([1., 1.])")
        assert debugger.run("tensor config precision") == "precision  2"
        assert debugger.run("tensor print ones") == "tensor([1., 1.])"
        assert (debugger.run(show), debugger.log()) == (settings, log)
        if debugger.name == "gdb":
            assert debugger.run("show may-call-functions").endswith("is on.")
            assert "auto" in debugger.run("show language")


def test_a_missing_library_gets_the_remedy(start, tmp_path):
    shutil.copytree(ROOT / "plugin", tmp_path / "plugin")
    with start(root=None) as debugger:
        said = debugger.load_plugin(tmp_path) + debugger.log()
    assert f'run "make" in {tmp_path}' in said


def test_help(start):
    with start() as debugger:
        overview = debugger.run("tensor help")
        assert "print EXPR" in overview and "Print a tensor's values" in debugger.run("help tensor")
        assert "--precision N" in debugger.run("tensor help print")


def test_completion(start):
    with start() as debugger:
        assert debugger.complete("tensor stat") == ["stats"]
        assert debugger.complete("tensor s") == ["save", "set", "shape", "stack", "stats"]


def test_gdb_completes_options_too(request):
    with Gdb(request.config.option.gdb) as debugger:
        assert debugger.complete("tensor print t --pre") == ["--precision"]
        assert debugger.complete("tensor print t --style p") == ["paddle", "plain"]
        assert debugger.complete("tensor config sci") == ["sci-mode"]


def test_the_command_reference_is_current():
    line = [ROOT / "build/tensorloupe", "reference"]
    generated = subprocess.run(line, check=True, capture_output=True, text=True).stdout
    assert generated == (ROOT / "docs/commands.md").read_text(), "run make docs"
