"""Whether a term that Cryptol wrote out is true for all inputs, by the polynomials of its words.

A word is its elements, the top one first. Sums and products are worked out, and words are cut and
joined. Any other operation is an unknown function of its operands, which is right whatever it is.
"""

from functools import reduce

import numpy as np

from oilproof.proofs.binary.graph import Graph, Node
from oilproof.proofs.binary.meaning import count_uses
from oilproof.proofs.binary.values import Cells, Stop
from oilproof.proofs.model.polynomials import Matrix, Store

_TRUE, _FALSE = np.array([1]), np.array([0])

# The first byte under a marker of links/Products.cry.
COLUMN, PRODUCT = 1, 2
NO_MARKER = "the Cryptol negates a word, or scales by a constant"

# The largest cell that is a constant.
_MOST = 255


def require(graph: Graph, bits: int) -> None:
    """Stop unless every output of a simplified graph is always true. An element has `bits`."""
    evaluation = _Evaluation(graph, bits)
    uses = count_uses(graph.nodes, graph.outputs)
    values = {name: evaluation.input(name) for name in graph.inputs if name in graph.nodes}
    for name, node in graph.nodes.items():
        if name not in values:
            values[name] = evaluation.value(node, [values[operand] for operand in node.operands])
            for operand in node.operands:
                uses[operand] -= 1
                if not uses[operand]:
                    del values[operand]
    if not graph.outputs or not all(np.array_equal(values[k], _TRUE) for k in graph.outputs):
        raise Stop("the two sides do not come to the same polynomials")


def _twins(words: list[Cells]) -> bool:
    return len(words) == 2 and np.array_equal(words[0], words[1])


class _Evaluation:
    def __init__(self, graph: Graph, bits: int) -> None:
        self._nodes, self._bits, self._store = graph.nodes, bits, Store()
        self._matrices: dict[object, Matrix] = {}
        # For each name of a list of columns: that of all but the last, its place, and the column.
        self._lists: dict[int, tuple[int, int, Cells]] = {}

    def _length(self, node: Node) -> int:
        return max(1, -(-node.width // self._bits))

    def _whole(self, *widths: int) -> bool:
        return not any(width % self._bits for width in widths)

    def input(self, name: int) -> Cells:
        return self._store.atoms(name, self._length(self._nodes[name]), is_input=True)

    def value(self, node: Node, words: list[Cells]) -> Cells:
        bits = self._bits
        widths = [self._nodes[operand].width for operand in node.operands]
        match node.operation:
            case "constant":
                places = range(self._length(node) - 1, -1, -1)
                return np.array([node.numbers[0] >> bits * k & (1 << bits) - 1 for k in places])
            case "concat" if self._whole(*widths):
                return np.concatenate(words)
            case "zero_extend" if self._whole(*widths, node.width):
                return np.pad(words[0], (self._length(node) - len(words[0]), 0))
            case "extract" if self._whole(*widths, node.width, node.numbers[1]):
                end = len(words[0]) - node.numbers[1] // bits
                return words[0][end - node.width // bits : end]
            case "sum" if self._whole(node.width):
                return self._sum(node, words)
            case "bvneg":
                return self._marker(words[0])
            case "ite" if words[0][0] < 2:
                return words[2 - int(words[0][0])]
            case "=" if _twins(words):
                return _TRUE
            case "xor" | "distinct" if _twins(words):
                return _FALSE
            case "not" if words[0][0] < 2:
                return 1 - words[0]
            case "and" if all(word[0] == 1 for word in words):
                return _TRUE
        name = (node._replace(operands=tuple(widths)), *(word.tobytes() for word in words))
        return self._store.atoms(name, self._length(node))

    def _sum(self, node: Node, words: list[Cells]) -> Cells:
        """Some rows, then pairs of a scalar and a row. A scalar is the last element of a byte."""
        (count,) = node.numbers
        parts, names = words[:count], node.operands[count + 1 :: 2]
        if names:
            if names not in self._matrices:
                self._matrices[names] = self._store.matrix(np.array(words[count + 1 :: 2]))
            parts.append(self._matrices[names].combine(np.array([s[-1] for s in words[count::2]])))
        return self._store.add(parts)

    def _marker(self, word: Cells) -> Cells:
        """A byte for its kind, a byte that names a list of columns, and then its operands."""
        byte = 8 // self._bits
        kind, name, operand = self._number(word[:byte]), int(word[byte]), word[2 * byte :]
        if kind == COLUMN:
            (longer,) = self._store.atoms((name, operand.tobytes()), 1).tolist()
            self._lists[longer] = name, self._number(operand[: 2 * byte]), operand[2 * byte :]
            return np.full(len(word), longer)
        if kind != PRODUCT or name not in self._lists:
            raise Stop(NO_MARKER)
        if name not in self._matrices:
            places, columns, earlier = [], [], name
            while earlier in self._lists:
                earlier, place, column = self._lists[earlier]
                places.append(place)
                columns.append(column)
            if sorted(places) != list(range(len(places))):
                raise Stop("`low_first` does more than put elements in order")
            self._matrices[name] = self._store.matrix(np.array(columns)[np.argsort(places)])
        matrix = self._matrices[name]
        count, width = matrix.shape
        return np.concatenate([word[: len(word) - width], matrix.combine(operand[:count])])

    def _number(self, word: Cells) -> int:
        digits = word.tolist()
        if max(digits, default=_MOST + 1) > _MOST:
            raise Stop(NO_MARKER)
        return int(reduce(lambda high, low: high << self._bits | low, digits))
