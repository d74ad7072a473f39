"""Paddle's own tensors, and `--style paddle` against paddle.static.Print."""

import json
import subprocess

from programs import SOURCES
from runs import Subject, saved_bytes, waiting
from scenes import paddle

OPTIONS = {
    "--message hello": {"message": "hello"},
    "--summarize 3 --no-dtype": {"summarize": 3, "print_tensor_type": False},
    "--summarize -1 --no-lod": {"summarize": -1, "print_tensor_lod": False},
    "--no-shape --no-layout": {"print_tensor_shape": False, "print_tensor_layout": False},
}


def test_the_block_is_paddles(zoo, request, tmp_path):
    subjects = zoo.analysis["subjects"]
    names = ["float32", "float16", "int32", "int64", "bool"]
    expressions = [f"{subjects[name]['expression']}[:3, :9]" for name in names]
    jobs, ours = [], []
    for number, expression in enumerate([*expressions, zoo["scalar"], zoo["only non-finite"]]):
        path = tmp_path / f"{number}.npy"
        zoo.debugger.run(f"tensor save {expression} {path}")
        for typed, options in OPTIONS.items():
            jobs.append((str(path), {**options, "print_tensor_name": False}))
            ours.append(
                zoo.debugger.run(f"tensor print {expression} --style paddle --no-name {typed}")
            )
    line = [request.config.option.paddle, SOURCES / "paddle_print.py", json.dumps(jobs)]
    theirs = subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout
    assert "\n".join(ours) + "\n" == theirs


def test_paddles_tensors(scene_of, compiler, request, tmp_path):
    with scene_of(*paddle(compiler, request.config.option.paddle)) as scene:
        scene.check_values()
        scene.check_printing()
        scene.check_commands("turned", tmp_path)
        scene.check_invalid("unconstructed", "unconstructed_dense")
        assert " name=linear_0.w_0\n" in scene.alone("floats")
        assert " lod={{0, 1, 3}}\n" in scene.alone("batch")
        assert "  - lod: {{0, 1, 3}}\n" in scene.debugger.run("tensor print dense --style paddle")
        assert scene.debugger.json("tensor info floats")["place"] == "cpu"
        assert scene.alone("undefined") == "<undefined>"
        assert scene.alone("unallocated").endswith("<no data: it has no allocation>")


def test_paddles_tensors_are_listed_and_named(request, tmp_path):
    with waiting([request.config.option.paddle, SOURCES / "paddle_model.py", tmp_path]) as process:
        subject = Subject("pid", process.pid, tmp_path)
        rows = subject.rows()
        subject.check_names(rows)
        assert {rows[address]["library"] for address in subject.facts["names"]} == {"Paddle"}
        assert "nan=1  batch['x']" in subject.text("list --nonfinite")
        assert subject.json("list model.0.weight")["tensors"][0]["parameter"]
        info = subject.json("info model[0].weight")
        assert (info["name"], info["python_name"]) == (subject.facts["own"], "model.0.weight")
        subject.text(f"save model {tmp_path}/model.safetensors")
    saved = saved_bytes(tmp_path / "model.safetensors")
    assert {key: each.hex() for key, each in saved.items()} == subject.facts["state"]
