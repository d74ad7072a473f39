"""Which tests run together, and in what order.

A debugger takes seconds to load PyTorch and milliseconds to answer. So the tests that share one run
in a row on one worker, where pytest's own order would start it several times.
"""

# Fixtures that keep a process for many tests, or that are slow to make and belong to one worker.
SHARED_FIXTURES = (
    "zoo",
    "operator",
    "crashed",
    "troubled",
    "stopped",
    "hung",
    "without_table",
    "packages",
    "objects",
    "named",
    "origins",
    "gdb_on_core",
    "fine_tune",
    "gpu_run",
    "mismatched",
    "replicas",
    "dead",
    "scene",
)
# What those fixtures depend on.
SHARED_PARAMETERS = ("start", "mode", "operator", "compiler", "release", "interpreter")


def parameters(item):
    return item.callspec.params if hasattr(item, "callspec") else {}


def group_of(item):
    """Tests of one group share a process. None if the test shares nothing."""
    fixtures = [name for name in SHARED_FIXTURES if name in item.fixturenames]
    if not fixtures:
        return None
    if fixtures in (["without_table"], ["mismatched"]):  # one of these serves both debuggers
        return fixtures[0]
    values = [parameters(item)[name] for name in SHARED_PARAMETERS if name in parameters(item)]
    return "-".join([*fixtures, *(getattr(value, "name", value) for value in values)])


def in_running_order(items):
    """Groups come first, so that the run ends with short pieces of work that spread evenly."""
    groups = {}
    for item in sorted(items, key=lambda item: (item.path, item.location[1])):
        groups.setdefault(group_of(item), []).append(item)
    alone = groups.pop(None, [])
    return [item for group in (*take_turns(groups), alone) for item in group]


def take_turns(groups):
    """Neighbours are of different kinds, or one worker would wait for the other's compiler."""
    kinds = {}
    for name, group in groups.items():
        kinds.setdefault(name.partition("-")[0], []).append(group)
    turns = [(turn, group) for kind in kinds.values() for turn, group in enumerate(kind)]
    return [group for _, group in sorted(turns, key=lambda pair: pair[0])]
