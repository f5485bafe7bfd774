"""Finds the loops of a kernel's machine code, and counts their instructions."""

import re
from dataclasses import dataclass

from compilers import Vendor


@dataclass(frozen=True)
class Loop:
    blocks: frozenset[int]
    multiply_adds: int
    others: int
    private_accesses: int
    has_barrier: bool


def split_into_blocks(code: str, vendor: Vendor) -> tuple[list[list[str]], list[set[int]]]:
    """Returns each basic block's instructions, and the blocks that can come just before it."""
    blocks: list[list[str]] = [[]]
    labels: dict[str, int] = {}
    for line in code.splitlines():
        if label := re.match(vendor.label, line):
            labels[label[1]] = len(blocks)
            blocks.append([])
        elif re.match(vendor.instruction, line) and not re.search(vendor.wait, line):
            blocks[-1].append(line)
            if re.search(vendor.branch, line):
                blocks.append([])
    predecessors: list[set[int]] = [set() for _ in blocks]
    for number, block in enumerate(blocks):
        last = block[-1] if block else ""
        branch = re.search(vendor.branch, last)
        for name in labels.keys() & (branch[1].split() if branch else ()):
            predecessors[labels[name]].add(number)
        if number + 1 < len(blocks) and not re.search(vendor.leaves, last):
            predecessors[number + 1].add(number)
    return blocks, predecessors


def natural_loop(header: int, predecessors: list[set[int]]) -> frozenset[int]:
    """The blocks that lead back to the header, and that the kernel's start cannot reach without passing it."""
    body: set[int] = set()
    for latch in predecessors[header]:
        seen, waiting = {header}, [latch]
        while waiting:
            if (block := waiting.pop()) not in seen:
                seen.add(block)
                waiting += predecessors[block]
        if 0 not in seen and (latch == header or any(header in predecessors[block] for block in seen - {header})):
            body |= seen
    return frozenset(body)


def find_loops(code: str, vendor: Vendor) -> list[Loop]:
    blocks, predecessors = split_into_blocks(code, vendor)
    loops = []
    for body in filter(None, (natural_loop(header, predecessors) for header in range(len(blocks)))):
        lines = [line for block in body for line in blocks[block]]
        products = [line for line in lines if re.search(vendor.multiply_add, line)]
        multiply_adds = sum(2 if re.search(vendor.paired, line) else 1 for line in products)
        private_accesses = sum(bool(re.search(vendor.private_access, line)) for line in lines)
        has_barrier = any(re.search(vendor.barrier, line) for line in lines)
        loops.append(Loop(body, multiply_adds, len(lines) - len(products), private_accesses, has_barrier))
    return loops


def main_loop(loops: list[Loop]) -> Loop | None:
    """The loop with the most multiply-adds, leaving out any that owes half of them to a loop within it."""

    def only_wraps(outer: Loop) -> bool:
        return any(2 * loop.multiply_adds >= outer.multiply_adds for loop in loops if loop.blocks < outer.blocks)

    own = [loop for loop in loops if not only_wraps(loop)]
    return max(own, key=lambda loop: (loop.multiply_adds, loop.others), default=None)
