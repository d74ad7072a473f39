"""Seeded tensors of every dtype at the edges of its range, and the exact answers about them."""

import cmath
import math
import operator
import random
import sys
from decimal import Decimal
from fractions import Fraction

import torch

NAMES = """bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64
float8_e5m2 float8_e4m3fn float8_e5m2fnuz float8_e4m3fnuz float8_e8m0fnu complex32 complex64
complex128"""
PARTS = {"complex32": "float16", "complex64": "float32", "complex128": "float64"}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
COUNT, COUNT_OF_SEVERAL_CHUNKS = 45, 20011


def size_of(name):
    return torch.empty(0, dtype=getattr(torch, PARTS.get(name, name))).element_size()


def from_bits(name, patterns):
    raw = bytearray().join(bits.to_bytes(size_of(name), "little") for bits in patterns)
    return torch.frombuffer(raw, dtype=torch.uint8).clone().view(getattr(torch, name))


def largest_bits(name):
    """The pattern of the greatest finite value."""
    width = 8 * size_of(name)
    if name == "bool":
        return 1
    if "int" in name:
        return 2 ** (width - name.startswith("int")) - 1
    if width == 8:
        values = numbers(from_bits(name, range(256)))
        return values.index(max(filter(math.isfinite, values)))
    infinity = torch.tensor([math.inf], dtype=getattr(torch, PARTS.get(name, name)))
    return int.from_bytes(bytes(infinity.view(torch.uint8).tolist()), "little") - 1


def patterns(name, kind, count, generator):
    span, top = 2 if name == "bool" else 2 ** (8 * size_of(name)), largest_bits(name)
    count *= 2 if name in PARTS else 1
    edges = [0, 1, top, top + 1, top + 2, span // 2, span // 2 + top, span // 2 + top + 1, span - 1]
    draw = {
        "anywhere": lambda: generator.randrange(span),
        "edges": lambda: generator.choice(edges),
        "top": lambda: top - generator.randrange(4),
        "bottom": lambda: span // 2 + generator.randrange(4),
        "middle": lambda: top // 1024 + generator.randrange(-2, 3),  # near 2^53 in an int64
    }[kind]
    return [draw() % span for _ in range(count)]


def numbers(tensor):
    if tensor.is_complex():
        return [complex(*pair) for pair in torch.view_as_real(tensor).double().tolist()]
    return (tensor.double() if tensor.is_floating_point() else tensor).tolist()


def root(square):
    return Fraction((Decimal(square.numerator) / Decimal(square.denominator)).sqrt())


def length(real, imag):
    return abs(real) if imag == 0 else root(real**2 + imag**2)


def parts(value):
    return Fraction(value.real), Fraction(value.imag)


def as_json(fraction):
    try:
        return float(fraction)
    except OverflowError:
        return "inf"


def figures(values):
    """A complex value counts as its magnitude, which is a double if one can hold it."""
    finite = [value for value in values if cmath.isfinite(value)]
    exact = [Fraction(value) for value in finite if not isinstance(value, complex)]
    for value in finite[len(exact) :]:
        magnitude = math.hypot(value.real, value.imag)
        exact.append(length(*parts(value)) if math.isinf(magnitude) else Fraction(magnitude))
    nans = sum(map(cmath.isnan, values))
    found = {"nan": nans, "inf": len(values) - len(finite) - nans, "zeros": exact.count(0)}
    if len(exact) < 2:
        return found
    mean = sum(exact) / len(exact)
    spread = root(sum((value - mean) ** 2 for value in exact) / (len(exact) - 1))
    extreme = int if isinstance(values[0], int) else as_json
    found.update(min=extreme(min(exact)), max=extreme(max(exact)), std=as_json(spread))
    return {**found, "mean": as_json(mean), "scale": as_json(min(spread, abs(max(exact, key=abs))))}


def rounded(value, name):
    return numbers(torch.tensor([value], dtype=torch.float64).to(getattr(torch, name)))[0]


def passing(tensor, name, sign, bound):
    """PyTorch's own verdicts where it compares such tensors without loss, else the same rule."""
    values, compare = numbers(tensor), COMPARISONS[sign]
    if name in PARTS.values() or name == "bfloat16":
        return compare(tensor, torch.tensor(bound, dtype=torch.float64)).tolist()
    if name in PARTS:
        exact = [
            math.nan if cmath.isnan(each) else math.hypot(each.real, each.imag) for each in values
        ]
        narrow = [rounded(each, PARTS[name]) for each in exact]
        values = [old if math.isinf(new) else new for old, new in zip(exact, narrow)]
        bound = rounded(bound, PARTS[name])
    elif "float8" in name:
        finite = list(filter(math.isfinite, numbers(from_bits(name, range(256)))))
        if name == "float8_e5m2" or min(finite) <= bound <= max(finite):
            bound = rounded(bound, name)
        elif sign in ("==", "!="):  # releases differ in what such a bound becomes
            return None
    return [compare(value, bound) for value in values]


def findings(tensor, name, generator):
    values = numbers(tensor)
    verdicts = {
        "nan": list(map(cmath.isnan, values)),
        "inf": [cmath.isinf(value) and not cmath.isnan(value) for value in values],
    }
    own = generator.choice([value for value in values if cmath.isfinite(value)] or [1])
    own = int(own) if isinstance(own, int) else own.real
    bounds = [own, own - 1 if isinstance(own, int) and own > 0 else own * 0.9999999, 0, 0.3, -1]
    for bound in [*bounds, 65519.0, 70000.0, 1e39, 1e-60, -1e39, sys.float_info.max]:
        for sign in generator.sample(sorted(COMPARISONS), 2):
            verdicts[f"{sign} {bound!r}"] = passing(tensor, name, sign, bound)
    return {
        test: [i for i, passes in enumerate(each) if passes]
        for test, each in verdicts.items()
        if each is not None and not test.endswith(str(-(2**63)))  # which C cannot spell
    }


def gap(left, right, rtol):
    """The distance, and whether it is close, with no absolute tolerance."""
    if cmath.isnan(left) or cmath.isnan(right):
        return math.nan, False
    if left == right:
        return 0, True
    if cmath.isinf(left) or cmath.isinf(right):
        return math.inf, False
    (left_real, left_imag), (right_real, right_imag) = parts(left), parts(right)
    distance = length(left_real - right_real, left_imag - right_imag)
    return distance, distance <= Fraction(rtol) * length(right_real, right_imag)


def comparison(left, right, rtol):
    gaps = [gap(*pair, rtol) for pair in zip(numbers(left), numbers(right))]
    mismatches = [[i] for i, (_, is_close) in enumerate(gaps) if not is_close]
    distances = [distance for distance, _ in gaps]
    largest = "nan" if any(each != each for each in distances) else max(distances)
    are_integers = all(isinstance(numbers(side)[0], int) for side in (left, right))
    if largest == math.inf:
        largest = "inf"
    elif largest != "nan":
        largest = int(largest) if are_integers and largest < 2**64 else as_json(largest)
    first = mismatches[0] if mismatches else None
    return {"mismatched": len(mismatches), "first_mismatch": first, "max_abs": largest}


def build(add):
    generator, subjects, pairs, made = random.Random(12), {}, {}, []
    for name in (name for name in NAMES.split() if hasattr(torch, name)):
        for kind in ("anywhere", "edges", "top", "bottom", "middle"):
            is_long = name.endswith("int64") and kind in ("top", "middle")
            count = COUNT_OF_SEVERAL_CHUNKS if is_long else COUNT
            left, right = (from_bits(name, patterns(name, kind, count, generator)) for _ in "lr")
            expression = add(left)
            subjects[f"{name} {kind}"] = {
                "expression": expression,
                "stats": figures(numbers(left)),
                "find": findings(left[:COUNT], name, generator),
            }
            made.append((f"{expression}[:{COUNT}]", left[:COUNT]))
            others = [(f"{add(right)}[:{COUNT}]", right[:COUNT]), generator.choice(made)]
            for (other, tensor), rtol in ((each, rtol) for each in others for rtol in (0, 1e-5)):
                line = f"{made[-1][0]}, {other} --atol 0 --rtol {rtol}"
                pairs[line] = comparison(left[:COUNT], tensor, rtol)
    return {"subjects": subjects, "pairs": pairs, "count": COUNT}
