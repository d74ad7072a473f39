"""`--style paddle` against paddle.static.Print."""

import json
import subprocess

from programs import SOURCES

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
