"""Times tilescope, FlyDSL's C++ and tensor-layouts on the same random operands.

Usage: compare.py TIME_ALGEBRA TILESCOPE. FlyDSL is timed by its verify step, which infers each
result type again and leaves Python out. Its answers must equal tilescope's.
"""

import importlib
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any
from unittest.mock import MagicMock

# FlyDSL imports PyTorch, of which its compiler needs nothing.
sys.modules["torch"] = MagicMock()
ir = importlib.import_module("flydsl._mlir.ir")
peer = importlib.import_module("tensor_layouts")

DIVIDES = ("logical_divide", "zipped_divide", "tiled_divide", "flat_divide")
OPS = ("composition", "complement", *DIVIDES, "right_inverse", "left_inverse")
CASES_PER_OP = 25
COPIES = 400
MODULE_OPS = 100_000


@dataclass(frozen=True)
class Operand:
    fly_type: str
    as_peer: object


def layout(rng: random.Random, extents: list[int], gaps: bool = False) -> Operand:
    """A layout of these extents in a random order, with its first two leaves nested."""
    strides, stride = [0] * len(extents), 1
    for leaf in rng.sample(range(len(extents)), len(extents)):
        strides[leaf] = stride * (rng.choice((1, 2)) if gaps else 1)
        stride = strides[leaf] * extents[leaf]
    shape, steps = ((tuple(x[:2]), *x[2:]) if len(x) > 2 else tuple(x) for x in (extents, strides))
    return Operand(f"!fly.layout<{shape}:{steps}>".replace(" ", ""), peer.Layout(shape, steps))


def operands(rng: random.Random, op: str) -> list[Operand]:
    first = layout(rng, rng.choices((4, 8, 16, 32), k=rng.randint(2, 4)), op == "complement")
    if op == "complement":
        return [first, Operand(f"!fly.int_tuple<{1 << 26}>", 1 << 26)]
    if op.endswith("inverse"):
        return [first]
    if op == "composition" or rng.random() < 0.3:
        return [first, layout(rng, rng.choices((2, 4), k=2))]
    rows, columns = rng.choices((2, 4), k=2)
    return [first, Operand(f"!fly.tile<[{rows}|{columns}]>", (rows, columns))]


def build(cases: list[tuple[str, list[Operand]]], copies: int) -> Any:
    """A module that makes each case's operands and applies its op so many times."""
    module = ir.Module.create()
    with ir.InsertionPoint(module.body):
        for op, given in cases:
            types = [ir.Type.parse(operand.fly_type) for operand in given]
            values = [ir.Operation.create("fly.static", results=[t]).result for t in types]
            for _ in range(copies):
                ir.Operation.create(f"fly.{op}", operands=values, infer_type=True)
    return module


def seconds(work: Callable[[], object], rounds: int = 5) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def compare_op(rng: random.Random, op: str, timer: str) -> None:
    ours, theirs, python = [], [], []
    for _ in range(CASES_PER_OP):
        given = operands(rng, op)
        line = "\t".join([op, *(operand.fly_type for operand in given)])
        nanoseconds, answer = subprocess.check_output([timer], input=line, text=True).split()
        module = build([(op, given)], COPIES)
        wanted = str(list(module.body.operations)[-1].result.type)
        if answer != wanted:
            sys.exit(f"{line}: tilescope gives {answer}, FlyDSL {wanted}")
        ours.append(int(nanoseconds) / 1e3)
        theirs.append(seconds(module.operation.verify) / COPIES * 1e6)
        function = getattr(peer, "compose" if op == "composition" else op)
        python.append(seconds(partial(function, *(operand.as_peer for operand in given))) * 1e6)
    us, fly, py = map(statistics.median, (ours, theirs, python))
    print(
        f"| {op} | {us:.2f} | {fly:.1f} | {fly / us:.0f}x | {py:.0f} | {py / us:.0f}x |", flush=True
    )


def compare_module(rng: random.Random, tilescope: str) -> None:
    cases: list[tuple[str, list[Operand]]] = []
    count = 0
    while count < MODULE_OPS:
        op = rng.choice(OPS)
        cases.append((op, operands(rng, op)))
        count += 1 + len(cases[-1][1])
    text = str(build(cases, 1))
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        file.write(text)
        file.flush()
        check = partial(
            subprocess.run, [tilescope, "check", file.name], check=True, capture_output=True
        )
        ours = seconds(check)
    theirs = seconds(lambda: ir.Module.parse(text, fresh_context()))
    print(f"\nA module of {count} ops, {len(text) / 1e6:.1f} MB: `tilescope check` takes")
    print(
        f"{ours * 1e3:.0f} ms, FlyDSL parses and verifies it in {theirs * 1e3:.0f} ms: {theirs / ours:.1f}x."
    )


def fresh_context() -> Any:
    context = ir.Context()
    context.enable_multithreading(False)
    context.load_all_available_dialects()
    return context


def main() -> None:
    timer, tilescope = sys.argv[1:]
    rng = random.Random()
    print("| median, µs | tilescope | FlyDSL's C++ | ratio | tensor-layouts | ratio |")
    print("|---|---|---|---|---|---|")
    with fresh_context(), ir.Location.unknown():
        for op in OPS:
            compare_op(rng, op, timer)
        compare_module(rng, tilescope)


if __name__ == "__main__":
    main()
