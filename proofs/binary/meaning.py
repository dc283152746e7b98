"""The value of an exported Cryptol term, in the same store as the machine's values.

A word is its bytes, top one first, with zeros above a width that is no multiple of 8. A Bool is a
byte of 0 or 255. marked.py defines the markers that are read here.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import chain

import numpy as np

from oilproof.proofs.binary import rows
from oilproof.proofs.binary.graph import Graph, Node
from oilproof.proofs.binary.values import UNDEFINED, Cells, Stop, all_zero, disjoin, shift


def simplified(graph: Graph) -> Graph:
    """The nodes that the outputs need, with markers named, and chains of sums and joins flattened.

    A "sum" with numbers (n,) adds n operands, and the product of each further scalar and row.
    """
    nodes = _named(graph.nodes)
    uses = count_uses(nodes, graph.outputs)

    def leaves(node: Node) -> list[int]:
        found, stack = [], list(reversed(node.operands))
        while stack:
            child = stack.pop()
            if nodes[child].operation == node.operation and uses[child] == 1:
                stack += reversed(nodes[child].operands)
            else:
                found.append(child)
        return found

    needed, steps = set(graph.outputs), {}
    for name, node in reversed(nodes.items()):
        if name not in needed:
            continue
        if node.operation in ("bvxor", "scale"):
            summands = leaves(node) if node.operation == "bvxor" else [name]
            plain = [s for s in summands if nodes[s].operation != "scale"]
            factors = [
                f for s in summands if nodes[s].operation == "scale" for f in nodes[s].operands
            ]
            node = Node("sum", node.width, (*plain, *factors), (len(plain),))
        elif node.operation == "concat":
            node = node._replace(operands=tuple(leaves(node)))
        steps[name] = node
        needed.update(node.operands)
    return Graph(dict(reversed(steps.items())), graph.inputs, graph.outputs)


def count_uses(nodes: dict[int, Node], outputs: list[int]) -> Counter[int]:
    """How often each node is an operand or an output."""
    return Counter(chain(outputs, *(node.operands for node in nodes.values())))


def _named(nodes: dict[int, Node]) -> dict[int, Node]:
    """The nodes, with each marker as one node "scale", "masked_sum" or "opaque"."""
    named: dict[int, Node] = {}
    scalars: dict[int, int] = {}
    for name, node in nodes.items():
        operation, width, operands, _ = node
        twice = len(operands) == 2 and operands[0] == operands[1]
        if operation == "bvadd" and twice:
            node = Node("opaque", width, operands[:1])
        elif operation == "bvmul" and twice:
            node = Node("masked_sum" if width > 8 else "square", width, operands[:1])
        elif operation == "=" and Node("constant", 8, (), (2,)) in map(named.get, operands):
            for side in map(named.__getitem__, operands):
                if side.operation == "square":
                    scalars[name] = side.operands[0]
        elif operation == "ite" and operands[0] in scalars:
            inverted = named[operands[1]]
            if inverted.operation == "bvnot":
                node = Node("scale", width, (scalars[operands[0]], *inverted.operands))
            elif inverted.operation == "constant":
                named[~name] = inverted._replace(numbers=(~inverted.numbers[0] % (1 << width),))
                node = Node("scale", width, (scalars[operands[0]], ~name))
        named[name] = node
    return named


def evaluate(graph: Graph, product: rows.Product, inputs: Sequence[Cells]) -> list[Cells]:
    """The outputs of a simplified graph. `product` is the field's `mul`."""
    return Evaluation(graph, product).run(inputs)


class Evaluation:
    def __init__(self, graph: Graph, product: rows.Product) -> None:
        store = product.store
        self._graph, self._store, self._product = graph, store, product
        self._values: dict[int, Cells] = {}
        self._matrices: dict[tuple[int, ...], rows.Matrix] = {}
        self._masks: dict[bytes, rows.Mask] = {}
        self._operations: dict[str, Callable[..., Cells]] = {
            "constant": self._constant,
            "sum": self._sum,
            "masked_sum": self._masked_sum,
            "opaque": lambda _, a: self._opaque(a),
            "concat": self._concat,
            "extract": self._extract,
            "zero_extend": lambda node, a: np.pad(a, (-(-node.width // 8) - len(a), 0)),
            "bvshl": partial(self._shift, 1),
            "bvlshr": partial(self._shift, -1),
            "ite": self._choose,
            "=": self._equal,
            "distinct": lambda node, a, b: self._not(node, self._equal(node, a, b)),
            "xor": lambda _, a, b: rows.add(store, [a, b]),
            **dict.fromkeys(("not", "bvnot"), self._not),
            **dict.fromkeys(("and", "bvand"), lambda _, *words: reduce(self._and, words)),
            **dict.fromkeys(("or", "bvor"), lambda _, *words: reduce(self._or, words)),
        }

    def run(self, inputs: Sequence[Cells]) -> list[Cells]:
        values = self._values
        values.update(zip(self._graph.inputs, inputs, strict=True))
        uses = count_uses(self._graph.nodes, self._graph.outputs)
        for name, node in self._graph.nodes.items():
            if name not in values:
                if node.operation not in self._operations:
                    raise Stop(f"the Cryptol uses {node.operation} on data, which has no model")
                operands = [values[operand] for operand in node.operands]
                values[name] = self._operations[node.operation](node, *operands)
                for operand in node.operands:
                    uses[operand] -= 1
                    if not uses[operand]:
                        del values[operand]
        return [values[name] for name in self._graph.outputs]

    @staticmethod
    def _constant(node: Node) -> Cells:
        (value,) = node.numbers
        data = value.to_bytes(-(-node.width // 8)) if node.width else bytes([255 * value])
        return np.frombuffer(data, np.uint8).astype(np.int64)

    def _opaque(self, word: Cells) -> Cells:
        return self._store.atoms(("opaque", rows.defined(word).tobytes()), len(word))

    def _sum(self, node: Node, *words: Cells) -> Cells:
        (count,) = node.numbers
        if count > 1:
            out = rows.add(self._store, words[:count])
        else:
            out = words[0] if count else np.zeros(node.width // 8, np.int64)
        if count == len(words):
            return out
        if node.width % 8:
            raise Stop("the Cryptol scales a row that is not whole bytes")
        names = node.operands[count + 1 :: 2]
        if names not in self._matrices:
            if len(self._matrices) > 8:
                self._matrices.clear()
            matrix = np.array(words[count + 1 :: 2])
            self._matrices[names] = rows.Matrix(self._product, matrix)
        (result,) = self._matrices[names].combine(out[None], np.concatenate(words[count::2]))
        return np.asarray(result)

    def _masked_sum(self, _: Node, both: Cells) -> Cells:
        mask, column = both[: len(both) // 2], both[len(both) // 2 :]
        if (key := mask.tobytes()) not in self._masks:
            self._masks[key] = rows.Mask(self._store, mask)
        result = np.full_like(both, UNDEFINED)
        result[0] = self._masks[key].sum(column)
        return result

    def _concat(self, node: Node, *words: Cells) -> Cells:
        widths = [self._graph.nodes[operand].width for operand in node.operands]
        if not any(width % 8 for width in widths):
            return np.concatenate(words)
        low_first, at = [0] * (node.width // 8 + 2), 0
        for word, width in zip(reversed(words), reversed(widths), strict=True):
            moved = shift(self._store, [*word[::-1].tolist(), 0], at % 8)
            for k, cell in enumerate(moved, at // 8):
                low_first[k] = self._store.xor(low_first[k], cell)
            at += width
        return np.array(low_first[: -(-node.width // 8)][::-1])

    def _extract(self, node: Node, word: Cells) -> Cells:
        high, low = node.numbers
        covering = word[len(word) - 1 - high // 8 : len(word) - low // 8]
        if not (low % 8 or node.width % 8):
            return covering
        low_first = shift(self._store, covering[::-1].tolist(), -(low % 8))
        return self._trimmed(node, low_first[: -(-node.width // 8)])

    def _trimmed(self, node: Node, low_first: list[int]) -> Cells:
        low_first[-1] = self._store.conjoin(low_first[-1], 255 >> -node.width % 8)
        return np.array(low_first[::-1])

    def _shift(self, sign: int, node: Node, word: Cells, count: Cells) -> Cells:
        if count.min() < 0 or count.max() > 255:
            raise Stop("the Cryptol shifts by data, which has no model")
        by = min(int.from_bytes(bytes(count.tolist())), 8 * len(word))
        if by % 8 or node.width % 8:
            return self._trimmed(node, shift(self._store, word[::-1].tolist(), sign * by))
        zeros = np.zeros(by // 8, np.int64)
        return np.concatenate([zeros, word, zeros])[len(zeros) * (1 + sign) :][: len(word)]

    def _not(self, node: Node, word: Cells) -> Cells:
        return self._trimmed(node, [self._store.xor(cell, 255) for cell in word[::-1].tolist()])

    def _and(self, a: Cells, b: Cells) -> Cells:
        return _bytewise(self._store.conjoin, 255, a, b)

    def _or(self, a: Cells, b: Cells) -> Cells:
        return _bytewise(partial(disjoin, self._store), 0, a, b)

    def _choose(self, _: Node, condition: Cells, a: Cells, b: Cells) -> Cells:
        change = self._and(np.repeat(condition, len(a)), rows.add(self._store, [a, b]))
        return rows.add(self._store, [b, change])

    def _equal(self, _: Node, a: Cells, b: Cells) -> Cells:
        return np.array([all_zero(self._store, rows.add(self._store, [a, b]).tolist())])


def _bytewise(operation: Callable[[int, int], int], neutral: int, a: Cells, b: Cells) -> Cells:
    result = np.where(a == neutral, b, a)
    hard = (a != neutral) & (b != neutral)
    result[hard] = list(map(operation, a[hard].tolist(), b[hard].tolist()))
    return result
