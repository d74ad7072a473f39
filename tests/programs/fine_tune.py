"""fine_tune.py FOLDER [SAMPLES]: trains distilgpt2 until a weight goes bad, and waits in a forward.

With SAMPLES, it also holds a data set of so many Python objects.
"""

import os
import sys

import torch
from oracle import names_in, record
from transformers import AutoModelForCausalLM, AutoTokenizer

NAME = "distilbert/distilgpt2"


def train(model, optimizer, tokenizer):
    def stop(*_):
        record(sys.argv[1], names=names_in(model, optimizer), ids=repr(batch["input_ids"][0, :4]))
        os.write(1, b"waiting\n")
        sys.stdin.read()

    for step in range(3):
        batch = tokenizer(["The quick brown fox jumps over the lazy dog"], return_tensors="pt")
        if step == 2:
            model.transformer.h[3].mlp.c_fc.weight.data[1, 2] = float("nan")
            model.transformer.h[5].mlp.register_forward_pre_hook(stop)
        loss = model(**batch, labels=batch["input_ids"]).loss
        loss.backward()
        optimizer.step()


def main():
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    samples = [{"id": n, "text": str(n)} for n in range(count)]  # noqa: F841 (it is only held)
    model = AutoModelForCausalLM.from_pretrained(NAME).train()
    train(model, torch.optim.AdamW(model.parameters()), AutoTokenizer.from_pretrained(NAME))


main()
