"""A real fine-tune of distilgpt2, whose input and output embeddings are tied."""

import re
import subprocess

import pytest
from programs import SOURCES
from runs import Subject, waiting


@pytest.fixture(scope="module")
def fine_tune(torch, scratch):
    folder = scratch("fine-tune")
    with waiting([torch.python, SOURCES / "fine_tune.py", folder]) as process:
        yield Subject("pid", process.pid, folder)


def test_every_parameter_gradient_and_moment_has_pytorchs_name(fine_tune):
    assert len(fine_tune.facts["names"]) >= 76 * 5
    fine_tune.check_names(fine_tune.rows())


def test_the_bad_weight_is_the_first_that_is_not_finite(fine_tune):
    first, *others = fine_tune.text("list --nonfinite --limit 100").splitlines()
    assert first.endswith("parameter  nan=1  model.transformer.h.3.mlp.c_fc.weight")
    assert any(
        line.endswith("saved by TanhBackward0, after model.transformer.h.3.mlp.c_fc")
        for line in others
    )
    assert not [line for line in others if re.search(r"\.h\.[012]\.", line)]


def test_a_tokenizers_batch_is_a_dict(fine_tune):
    assert fine_tune.text("print batch['input_ids'][0, :4]") == fine_tune.facts["ids"]


def test_the_stack_says_which_module_is_running(fine_tune):
    text = fine_tune.text("stack")
    assert re.search(r"^forward \(.*modeling_gpt2.py:\d+\)  in model.transformer.h.5$", text, re.M)
    assert "\n  step = 2\n" in text


def test_transformers_loads_the_rescued_model(torch, fine_tune, tmp_path):
    path = tmp_path / "model.safetensors"
    assert fine_tune.text(f"save model {path}").startswith("saved 77 tensors")
    check = f"""
import safetensors.torch, transformers as t
t.AutoConfig.from_pretrained("distilbert/distilgpt2").save_pretrained({str(tmp_path)!r})
model = t.AutoModelForCausalLM.from_pretrained({str(tmp_path)!r})
print(model.transformer.h[3].mlp.c_fc.weight.isnan().nonzero().tolist())
model.load_state_dict(safetensors.torch.load_file({str(path)!r}), strict=True)
"""
    assert subprocess.check_output([torch.python, "-c", check], text=True) == "[[1, 2]]\n"
    path.unlink()
