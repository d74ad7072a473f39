"""What a debugger's shim must answer."""

from __future__ import annotations

from typing import Any, Callable, Generic, Iterator, NamedTuple, TypeVar

from tensorloupe_abi import Kernel, TargetKind, TypeKind

NativeType = TypeVar("NativeType")


class LoupeError(Exception):
    """A failure that is worded for the user."""


class Member(NamedTuple):
    name: str
    type: Any  # None for a static member, a virtual base or an enumerator
    position: int
    bit_size: int = 0
    is_base: bool = False


class Description(NamedTuple):
    kind: TypeKind
    name: str
    size: int
    target: Any
    members: list[Member]


class Variable(NamedTuple):
    name: str
    type: Any
    place: int | bytes


class Hit(NamedTuple):
    """What a trace wants done at its breakpoint."""

    text: str
    stop: bool
    disable: bool


# Is given the thread, and whether the place is the start of one of the catch's functions.
OnCatchHit = Callable[[int, bool], Hit]


class Catch:
    """One breakpoint, to its user, that stands for any number of places."""

    number: int

    def add(self, address: int) -> None:
        raise NotImplementedError

    def remove(self, address: int) -> None:
        raise NotImplementedError


class Host(Generic[NativeType]):
    """What a debugger answers. Any exception is a failure, whose text may reach the user."""

    def identify(self) -> tuple[TargetKind, int, int, str]:
        """The kind of target, its pid, its generation and the path of its core."""
        raise NotImplementedError

    def identify_stop(self) -> int:
        """A number that changes whenever the program has run, or has been written to."""
        raise NotImplementedError

    def modules(self) -> list[tuple[int, str]]:
        raise NotImplementedError

    def read(self, address: int, size: int) -> bytes:
        raise NotImplementedError

    def is_readable(self, address: int) -> bool:
        raise NotImplementedError

    def evaluate(self, name: str) -> tuple[NativeType, int | bytes]:
        """A variable, a register or a `$` result: its type, and its address or else its bytes.

        The core also tries `(TYPE *)0` and `$function(...)`, which a debugger may refuse.
        """
        raise NotImplementedError

    def declaring_module(self, name: str) -> str:
        """The path of the library or executable, unless the variable is the frame's own."""
        raise NotImplementedError

    def variables(self, level: int, of_file: bool) -> Iterator[Variable]:
        """Those of the frame that was last asked for, or else those of its source file."""
        raise NotImplementedError

    def find_type(self, name: str) -> NativeType:
        raise NotImplementedError

    def describe(self, native: NativeType) -> Description:
        raise NotImplementedError

    def is_interrupted(self) -> bool:
        raise NotImplementedError

    def write(self, address: int, data: bytes) -> None:
        raise NotImplementedError

    def set_trace(self, location: str, on_hit: Callable[[], Hit]) -> int:
        """Sets a breakpoint, and returns its number."""
        raise NotImplementedError

    def set_catch(self, title: str, functions: list[str], on_hit: OnCatchHit) -> Catch:
        """Its first places are the starts of the functions, whenever those are loaded."""
        raise NotImplementedError

    def argument(self, native: NativeType, index: int) -> NativeType:
        """A template argument, or its type if it is a value."""
        raise NotImplementedError

    def regions(self) -> list[tuple[int, int, bool]]:
        """Readable memory: start, end, and whether it is writable."""
        raise NotImplementedError

    def frame(self, level: int) -> tuple[int, int, str]:
        """Its pc, stack pointer and function. The levels are asked for in order, from 0."""
        raise NotImplementedError

    def register(self, level: int, name: str) -> int:
        """Of the frame that was last asked for."""
        raise NotImplementedError

    def signal(self) -> tuple[int, int, int]:
        """The `si_signo`, `si_code` and `si_addr` of the signal that stopped the thread."""
        raise NotImplementedError


class GpuHost:
    """What a debugger also answers if it can have a GPU."""

    def gpu(self) -> tuple[bool, int]:
        """Whether it is a dump, and how many kernels are on it. Fails if there is none yet."""
        raise NotImplementedError

    def read_gpu(self, address: int, size: int) -> bytes:
        raise NotImplementedError

    def kernel(self) -> Kernel:
        """The thread of the GPU that is selected."""
        raise NotImplementedError

    def read_parameters(self, address: int, size: int) -> bytes:
        """Of that kernel, by their place in its constant bank."""
        raise NotImplementedError
