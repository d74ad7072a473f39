"""paddle_print.py JSON: runs Paddle's own print op on each [FILE.npy, options] in the list."""

import json
import sys

import numpy
import paddle

paddle.enable_static()
for path, options in json.loads(sys.argv[1]):
    array = numpy.load(path)
    program = paddle.static.Program()
    with paddle.static.program_guard(program):
        printed = paddle.static.Print(
            paddle.static.data("x", array.shape, array.dtype.name), **options
        )
    paddle.static.Executor(paddle.CPUPlace()).run(program, feed={"x": array}, fetch_list=[printed])
