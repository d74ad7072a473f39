"""ggml, against its own decoding."""

from scenes import ggml


def test_ggml(scene_of, compiler, mode, request, tmp_path):
    with scene_of(*ggml(compiler, request.config.option.libraries)) as scene:
        scene.check_values()
        scene.check_printing()
        scene.check_commands("q4", tmp_path)
        scene.check_invalid("unconstructed")
        assert "name=blk.0.\\x1b[31mweight\n" in scene.alone("floats")
        assert scene.alone("q6") == "q6_k[3, 256] cpu\n<opaque: q6_k blocks>"
        assert scene.alone("q8_turned").endswith("\n<opaque: a view across its blocks>")
        assert scene.alone("planned").endswith("\n<no data: it is not allocated>")
        assert scene.alone("repacked").endswith(" buffer>")
        assert scene.debugger.json("tensor info in_buffer")["buffer"] == "CPU"
        for name in ("doubled", "doubled_row"):
            assert "ggml_set_output" in scene.debugger.json(f"tensor stats {name}")["notes"][0]
            assert scene.debugger.inline(name).endswith(" (?)")
        assert scene.debugger.inline("*on_gpu") == "float32[2, 2] cuda <on device>"
        assert scene.text_from_gpu("on_gpu", [4, 3, 2, 1], tmp_path) == "[4,3,2,1]"
        if mode == "live":
            assert "quantized" in scene.debugger.error("tensor set q8 = 0")
