"""XLA without its functional wrappers, where a tensor's cached sizes can be out of date."""


def test_a_stale_cached_shape_is_not_shown_as_certain(start, torch, tmp_path):
    with start(env={"PJRT_DEVICE": "CPU", "XLA_DISABLE_FUNCTIONALIZATION": "1"}) as debugger:
        debugger.launch(torch.script("deferred.py", "xla", tmp_path / "report.json"))
        debugger.select("hold")
        assert debugger.run("tensor print tensors[3]").endswith(("\n<pending>", "\n<on device>"))
        assert debugger.run("tensor print tensors[4]").startswith("float32[?] xla:0 stale_shape=")
        assert debugger.json("tensor info tensors[4]")["shape"] is None
        assert "without a shape" in debugger.error("tensor print tensors[4][0]")
