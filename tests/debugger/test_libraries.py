"""Eigen, xtensor, mdspan, DLPack, OpenCV and NumPy, each against what the library itself reads."""

from scenes import dlpack, eigen, mdspan, numpy, opencv, xtensor


def test_eigen(scene_of, compiler, prefix, mode, in_lldb_14, tmp_path):
    # LLDB 14 loses the template arguments of a class that clang has only declared.
    flags = ["-fstandalone-debug"] if in_lldb_14 and compiler == "clang++" else []
    with scene_of(*eigen(compiler, prefix, *flags)) as scene:
        debugger = scene.debugger
        scene.check_values()
        scene.check_printing()
        scene.check_commands("turned_block", tmp_path)
        scene.check_invalid("unconstructed", "unconstructed_tensor", "unconstructed_view")
        assert debugger.run("tensor print block") == "[[5., 6.],\n [8., 9.]]"
        assert debugger.run("tensor print row") == "[4., 5., 6.]"
        assert debugger.run("tensor print complexes") == "[1.+2.j, 3.-4.j]"
        for computed in ("sum", "block_of_sum"):
            assert "is not a tensor" in debugger.error(f"tensor print {computed}")
        scene.check_commands("block_of_reshaped", tmp_path)
        scene.check_invalid("unconstructed_diagonal", "unconstructed_reshaped")
        check_sparse_matrices(scene, mode, tmp_path)
        if mode == "live":
            debugger.run("tensor set reshaped_row_major[4, 0] = 99")
            assert debugger.run("tensor print row_major[0, 1]") == "99."
            debugger.run("tensor set block[0] = -1")
            assert debugger.run("tensor print fixed --style flat") == "[1,2,3,4,-1,-1,7,8,9]"


def check_sparse_matrices(scene, mode, folder):
    debugger = scene.debugger
    for name in ("sparse", "being_filled", "sparse_by_rows"):
        scene.check_commands(name, folder)
        assert debugger.json(f"tensor find {name} == 7")["matches"][0]["index"] == [2, 2]
    assert scene.alone("sparse").startswith("float64[4, 5] cpu sparse_csc nnz=4\n")
    assert debugger.run("tensor print being_filled.ccol_indices") == "[0, 1, 1, 3, 3, 4]"
    assert (
        debugger.run("tensor print sparse_by_rows.values") == "[-2.0000,  7.0000,  1.5000,  4.0000]"
    )
    assert debugger.json("tensor find vast nan")["matches"][0]["index"] == [765432, 54321]
    assert " nnz=2 stored_min=3 stored_max=3 nan=1\n[[0., 0., " in scene.alone("vast")
    assert "take a slice" in debugger.error("tensor plot vast")
    assert "catch" not in debugger.run("tensor why vast")
    assert debugger.run("tensor print vast[765432, 54320:54323]") == "[0., nan, 0.]"
    assert "<invalid: its row_indices hold 9, at [1]" in scene.alone("bad_index")
    scene.check_invalid("unconstructed_sparse")
    if mode == "live":
        assert ".values" in debugger.error("tensor set sparse[0, 0] = 1")
        debugger.run("tensor set being_filled.values[2] = 8")
        assert debugger.run("tensor print being_filled[2, 2]") == "8."


def test_xtensor(scene_of, compiler, prefix, mode, request, tmp_path):
    if compiler == "clang++" and prefix != "/usr":  # the system's is too old for it
        compiler = f"{request.config.option.compilers}/bin/clang++"
    with scene_of(*xtensor(compiler, prefix)) as scene:
        debugger = scene.debugger
        assert debugger.run("tensor print stepped.m_strides_computed + 0") == "0"
        scene.check_values()
        scene.check_printing()
        scene.check_commands("stepped", tmp_path)
        scene.check_invalid("unconstructed", "unconstructed_tensor", "unconstructed_view")
        assert "its slice of dimension 0 leaves what it views" in scene.alone("of_resized")
        for unread in ("sum", "view_of_sum", "turned_sum", "words"):
            assert "is not a tensor" in debugger.error(f"tensor print {unread}")
        if mode == "live":
            debugger.run("tensor set kept[0, 0] = -1")
            assert debugger.run("tensor print array[3, 0]") == "-1."


def test_mdspan(scene_of, mdspan_build, mode, tmp_path):
    with scene_of(*mdspan(*mdspan_build)) as scene:
        debugger = scene.debugger
        scene.check_values()
        scene.check_printing()
        scene.check_commands("strided", tmp_path)
        scene.check_invalid("unconstructed")
        assert scene.alone("on_gpu").endswith("\n<on device, or not mapped>")
        assert scene.text_from_gpu("on_gpu", range(4), tmp_path) == "[0,1,2,3]"
        for unread in ("doubling", "records"):
            assert "is not a tensor" in debugger.error(f"tensor print {unread}")
        if mode == "live":
            debugger.run("tensor set left[1, 0] = -1")
            assert debugger.run("tensor print ramp[:3]") == "[ 0., -1.,  2.]"


def test_dlpack(scene_of, compiler, prefix, mode, tmp_path):
    with scene_of(*dlpack(compiler, prefix)) as scene:
        scene.check_values()
        scene.check_printing()
        scene.check_commands("managed", tmp_path)
        scene.check_invalid("unconstructed")
        on_gpu = scene.alone("on_gpu")
        assert on_gpu.startswith("float32[2, 3] cuda:1 ") and on_gpu.endswith("\n<on device>")
        for name in ("on_gpu", "unified"):
            assert scene.text_from_gpu(name, range(50, 56), tmp_path) == "[50,51,52,53,54,55]"
        assert scene.alone("on_rocm").endswith("\n<on device>")
        assert scene.debugger.run("tensor print ramp[:2]") == "[0., 1.]"
        assert scene.alone("nibbles").endswith("<opaque: int4 elements of 4 bits>")
        if prefix != "/usr":
            scene.check_invalid("from_the_future")
            refusal = scene.debugger.error("tensor set versioned = 0")
            assert {"live": "read-only", "core": "core"}[mode] in refusal


def test_opencv(scene_of, compiler, prefix, tmp_path):
    with scene_of(*opencv(compiler, prefix)) as scene:
        scene.check_values()
        scene.check_printing()
        scene.check_commands("floats", tmp_path)
        scene.check_invalid("unconstructed")
        assert "as an image" in scene.debugger.run("tensor plot image")
        assert scene.debugger.json("tensor layout")["framework"] == "OpenCV"


def test_numpy(scene_of, torch, mode, tmp_path):
    with scene_of(*numpy("g++", torch.python)) as scene:
        debugger, count = scene.debugger, len(scene.expected) - 2
        scene.check_values()
        scene.check_printing()
        scene.check_commands("array", tmp_path)
        text, records, complexes, other = (
            debugger.run(f"tensor print objects[{count + i}]") for i in range(4)
        )
        assert text.endswith("<opaque: str_ elements>") and records.endswith("void elements>")
        assert complexes == "[1.+2.j]" and other.startswith("<invalid: ")
        if mode == "live":
            debugger.run("tensor set objects[3][0, 0, 0] = 2.5")
            assert debugger.run("tensor print objects[3][0, 0, :2] --style flat") == "[2.5,0.5]"
            assert "not writeable" in debugger.error("tensor set objects[5] = 0")
