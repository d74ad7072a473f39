"""The handles of PyTorch's stable ABI and of AOTInductor, against what that ABI says of them."""

from scenes import stable


def test_handles(scene_of, compiler, torch, mode, tmp_path):
    with scene_of(*stable(compiler, torch)) as scene:
        debugger = scene.debugger
        scene.check_values()
        scene.check_printing()
        scene.check_commands("tensor", tmp_path)
        scene.check_invalid("unconstructed", "unconstructed_owning", "unconstructed_on_stack")
        assert scene.alone("undefined") == "<undefined>"
        for empty in ("moved_from", "null_handle", "released"):
            assert debugger.run(f"tensor print {empty}") == "<null>"
        assert scene.alone("absent") == "None"
        assert scene.alone("sizes") == "[2, 3]"
        for many in ("tensors", "tensor_list", "handles", "inputs"):
            assert debugger.run(f"tensor print {many}").startswith("list of 2\n[0] float32[2, 3] ")
        assert scene.alone("on_gpu").startswith("float32[2, 3] cuda:1 ")
        assert scene.alone("on_gpu").endswith("\n<on device>")
        if mode == "live":
            debugger.run("tensor set owning[0, 0] = -1")
            assert debugger.run("tensor print on_stack[0, 0]") == "-1."
