"""Seeded index expressions, valid and not, with what PyTorch makes of each."""

import random

import torch
from case import RELEASE, ramp, text_of


class Expressions:
    def __init__(self, add, seed):
        self.add, self.choose = add, random.Random(seed)

    def integer(self, size):
        value = self.choose.randint(-size, size - 1) if size else 0
        return str(size + 1 if self.choose.random() < 0.03 else value)

    def listed(self, size, shape):
        if not shape:
            return self.integer(size)
        return f"[{', '.join(self.listed(size, shape[1:]) for _ in range(shape[0]))}]"

    def term(self, sizes):
        """A term, and how many dimensions it takes."""
        choose, size = self.choose, sizes[0] if sizes else 2
        shape = choose.choice([(2,), (2,), (1,), (2, 1), (1, 2), (3,)])
        kind = choose.choice("iiisssslllmmtnnb.")
        if kind == "i":
            return choose.choice([self.integer(size), self.integer(size), "one", "one - 2"]), 1
        if kind == "s":
            bounds = [choose.choice(["", "", str(choose.randint(-6, 6))]) for _ in range(2)]
            return ":".join(
                [
                    *bounds,
                    *choose.choice([[], [], ["2"], ["3"], [""], ["one + 1"]] * 5 + [["0"], ["-1"]]),
                ]
            ), 1
        if kind == "l":
            return self.listed(size, shape), 1
        if kind == "t":
            values = torch.tensor(eval(self.listed(size, choose.choice([shape, ()]))))
            return self.add(
                values.int() if RELEASE >= (2, 1) and choose.random() < 0.3 else values
            ), 1
        if kind == "m":
            mask = torch.rand(sizes[: choose.randint(1, 2)] or (2,)) < 0.5
            return (
                str(mask.tolist())
                if mask.dim() == 1 and mask.numel() and choose.random() < 0.5
                else self.add(mask)
            ), mask.dim()
        return {"n": "None", "b": choose.choice(["True", "True", "False"]), ".": "..."}[kind], 0

    def brackets(self, shape):
        terms, taken = [], 0
        for _ in range(self.choose.randint(1, len(shape) + 1)):
            term, count = self.term(tuple(shape[taken:]))
            if term != "..." or term not in terms:
                terms.append(term)
            taken += count
            if count > 1 and RELEASE < (2, 16):  # older releases misplace what follows such a mask
                break
        return f"[{', '.join(terms)}]"


def evaluate(expression, tensors):
    try:
        return eval(expression, {"tensors": tensors, "one": 1})
    except (IndexError, ValueError, RuntimeError):
        return None


def seeded(add, tensors, bases, count):
    """Expressions over the bases, with up to three brackets, and the tensor or None for each."""
    torch.manual_seed(0)
    for seed in range(count):
        expressions = Expressions(add, seed)
        expression = expressions.choose.choice(bases)
        result = evaluate(expression, tensors)
        for _ in range(expressions.choose.choice([1, 1, 2, 3])):
            expression += expressions.brackets(result.shape)
            result = evaluate(expression, tensors)
            # Releases differ on which mistakes an empty tensor excuses.
            if result is None or result.numel() == 0:
                break
        yield expression, result


def build(add, tensors):
    views = [
        ramp(3, 4, 5),
        ramp(5, 2, 4, 3).permute(2, 0, 3, 1),
        ramp(9, 8)[1::2, 2:],
        ramp(4),
        ramp(4, 1).expand(2, 4, 3),
    ]
    bases = [add(view) for view in views]
    cases = {
        expression: None if result is None else text_of(result)
        for expression, result in seeded(add, tensors, bases, 600)
    }
    return {"cube": bases[0], "seeded": cases}
