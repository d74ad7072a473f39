"""diff against .npy, .npz and .safetensors files that the real libraries have written."""

import os
import subprocess

import pytest
from debuggers import ROOT
from programs import SOURCES, locked


@pytest.fixture(scope="session")
def stored(torch, shared_scratch):
    folder = shared_scratch("stored")
    with locked(folder):
        if not os.listdir(folder):
            env = {**os.environ, "PYTHONPATH": str(ROOT / "build/safetensors")}
            subprocess.run([torch.python, SOURCES / "store.py"], cwd=folder, env=env, check=True)
    return folder


@pytest.mark.parametrize("name", ["several.safetensors", "several.npz", "compressed.npz"])
def test_a_key_picks_the_tensor(zoo, stored, name):
    json, cube, file = zoo.debugger.json, zoo.index["cube"], stored / name
    assert json(f"tensor diff {cube}, {file}:layers.0.weight")["close"]
    assert json(f"tensor diff {file}, {cube} --key layers.0.weight")["close"]
    changed = json(f"tensor diff {file}:layers.0.weight, {file}:layers.1.weight")
    assert (changed["mismatched"], changed["first_mismatch"]) == (1, [2, 1, 3])
    assert "holds 3 tensors, so write FILE:KEY" in zoo.debugger.error(f"tensor diff {cube}, {file}")
    said = zoo.debugger.error(f"tensor diff {cube}, {file}:weight")
    assert said.endswith('has no key "weight": it has layers.0.weight, layers.1.weight')


def test_the_only_tensor_needs_no_key(zoo, stored, tmp_path):
    cube = zoo.index["cube"]
    zoo.debugger.run(f"tensor save {cube} {tmp_path}/own.safetensors")
    for file in (stored / "one.npz", tmp_path / "own.safetensors"):
        assert zoo.debugger.json(f"tensor diff {cube}, {file}")["close"]
    assert "--key is for" in zoo.debugger.error(f"tensor diff {cube}, {cube} --key a")


def test_each_spelling_of_a_dtype_that_numpy_reads(zoo, stored):
    files = sorted(stored.glob("spelled-*.npy"))
    assert len(files) > 15
    for file in files:
        plain = file.with_name(file.name.replace("spelled", "plain"))
        assert zoo.debugger.json(f"tensor diff {file}, {plain} --atol 0 --rtol 0")["close"], file


def test_float4_is_saved_as_safetensors_has_it(zoo, stored, tmp_path):
    pointer = f"{zoo.index['cube']}.data_ptr()"
    raw, file = "--dtype float4_e2m1fn_x2 --shape 2,8", tmp_path / "four.safetensors"
    zoo.debugger.run(f"tensor save {pointer} {file} {raw}")
    assert b'{"dtype":"F4","shape":[2,16],"data_offsets":[0,16]}' in file.read_bytes()
    assert zoo.debugger.json(f"tensor diff {pointer}, {file} {raw}")["close"]


def test_a_bad_file_is_named(zoo, stored, tmp_path):
    safetensors, npz = (
        (stored / f"several.{kind}").read_bytes() for kind in ("safetensors", "npz")
    )
    contents = [
        ("is cut short", "safetensors", safetensors[:-300]),
        ("is not a .safetensors file", "safetensors", safetensors[:20]),
        ("has a damaged header", "safetensors", safetensors.replace(b"[3,4,5]", b"[3,4,6]")),
        ("holds F33, which", "safetensors", safetensors.replace(b'"F32"', b'"F33"')),
        ("is not a .npz file", "npz", npz[:-100]),
        ("is not a .npz file", "npz", b""),
        ("cannot unpack", "npz", npz.replace(b"\0\0\x80\x3f", b"\0\0\x80\x40")),
    ]
    for message, ending, content in contents:
        (tmp_path / f"bad.{ending}").write_bytes(content)
        line = f"tensor diff {zoo['scalar']}, {tmp_path}/bad.{ending}:layers.1.weight"
        assert message in zoo.debugger.error(line)
    (tmp_path / "model.pt").touch()
    assert "is a pickle" in zoo.debugger.error(f"tensor diff {zoo['scalar']}, {tmp_path}/model.pt")
    assert "No such file" in zoo.debugger.error(f"tensor diff {zoo['scalar']}, {tmp_path}/none.npz")
