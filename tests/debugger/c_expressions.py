"""Seeded integer expressions that C gives a value, written with as few parentheses as it needs."""

import operator
import random
from typing import NamedTuple

CONDITIONAL, PREFIX, PRIMARY = 0, 11, 12
LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
PRECEDENCE = {sign: level for level, signs in enumerate(LEVELS, 1) for sign in signs.split()}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def quotient(left, right):
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


ARITHMETIC = {
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": quotient,
    "%": lambda left, right: left - quotient(left, right) * right,
}


class UndefinedError(Exception):
    """C gives the expression no value."""


class Type(NamedTuple):
    """Of two types, C converts to the greater."""

    bits: int
    is_unsigned: bool

    def wrap(self, value):
        least = 0 if self.is_unsigned else -(2 ** (self.bits - 1))
        return (value - least) % 2**self.bits + least

    def result(self, value):
        if not self.is_unsigned and self.wrap(value) != value:
            raise UndefinedError
        return self.wrap(value)


INT, UNSIGNED, LONG, UNSIGNED_LONG = (Type(bits, u) for bits in (32, 64) for u in (False, True))
SUFFIXES = {"": INT, "u": UNSIGNED, "L": LONG, "ul": UNSIGNED_LONG}
CASTS = {
    "signed char": Type(8, False),
    "unsigned char": Type(8, True),
    "short": Type(16, False),
    "Count": Type(16, True),
    "int": INT,
    "unsigned": UNSIGNED,
    "long": LONG,
    "unsigned long": UNSIGNED_LONG,
    "size_t": UNSIGNED_LONG,
}


class Expression(NamedTuple):
    text: str
    type: Type
    value: int
    precedence: int = PREFIX

    def within(self, precedence):
        return self.text if self.precedence >= precedence else f"({self.text})"


def calculate(sign, left, right):
    """The type and the value."""
    if sign in ("&&", "||"):
        return INT, int((all if sign == "&&" else any)([left.value, right.value]))
    if sign in ("<<", ">>"):
        if not 0 <= right.value < left.type.bits or (sign == "<<" and left.value < 0):
            raise UndefinedError
        shift = operator.lshift if sign == "<<" else operator.rshift
        return left.type, left.type.result(shift(left.value, right.value))
    common = max(left.type, right.type)
    values = common.wrap(left.value), common.wrap(right.value)
    if sign in COMPARISONS:
        return INT, int(COMPARISONS[sign](*values))
    if sign in "/%" and values[1] == 0:
        raise UndefinedError
    return common, common.result(ARITHMETIC[sign](*values))


class Generator:
    def __init__(self, leaves, seed, converts_branches):
        self.leaves = leaves
        self.choose = random.Random(seed)
        self.converts_branches = converts_branches

    def expression(self, depth):
        forms = [self.binary] * 12 + [self.unary, self.cast] * 2
        forms += [self.conditional, self.subscript, self.leaf]
        while True:
            try:
                return self.choose.choice(forms)(depth - 1) if depth else self.leaf(0)
            except UndefinedError:
                continue

    def leaf(self, _):
        if self.choose.random() < 0.7:
            return self.choose.choice(self.leaves)
        value, suffix = self.choose.randrange(20), self.choose.choice(["", "", "", *SUFFIXES])
        digits = self.choose.choice(["{}", "{}", "{:#x}", "0{:o}"]).format(value)
        return Expression(digits + suffix, SUFFIXES[suffix], value, PRIMARY)

    def binary(self, depth):
        # Truth values hide what is under them, so they are the rarer.
        sign = self.choose.choice([*PRECEDENCE, *[*ARITHMETIC, "<<", ">>", "<<", ">>"] * 2])
        level = PRECEDENCE[sign]
        left, right = self.expression(depth), self.expression(self.choose.randint(0, depth))
        if self.choose.random() < 0.5:
            left, right = right, left
        text = f"{left.within(level)} {sign} {right.within(level + 1)}"
        return Expression(text, *calculate(sign, left, right), level)

    def unary(self, depth):
        sign, inner = self.choose.choice("--~~+!"), self.expression(depth)
        text = f"{sign}{' ' * inner.text.startswith(sign)}{inner.within(PREFIX)}"
        if sign == "!":
            return Expression(text, INT, int(not inner.value))
        value = {"-": -inner.value, "~": ~inner.value, "+": inner.value}[sign]
        return Expression(text, inner.type, inner.type.result(value))

    def cast(self, depth):
        name, inner = self.choose.choice(list(CASTS)), self.expression(depth)
        text = f"({name}){inner.within(PREFIX)}"
        return Expression(text, max(CASTS[name], INT), CASTS[name].wrap(inner.value))

    def conditional(self, depth):
        test, first, second = (self.expression(depth) for _ in range(3))
        text = f"{test.within(CONDITIONAL + 1)} ? {first.text} : {second.text}"
        if first.type != second.type and not self.converts_branches:
            raise UndefinedError
        common = max(first.type, second.type)
        value = common.wrap((first if test.value else second).value)
        return Expression(text, common, value, CONDITIONAL)

    def subscript(self, depth):
        """The program's `ramp` holds each number from 0 to 255 at its own index."""
        inner = self.expression(depth)
        return Expression(f"ramp[{low_byte(inner)}]", INT, inner.value & 255, PRIMARY)


def low_byte(expression):
    return f"{expression.within(PRECEDENCE['&'])} & 255"


def seeded(leaves, count, converts_branches=True):
    return [
        Generator(leaves, seed, converts_branches).expression(2 + seed % 3) for seed in range(count)
    ]
