"""Separate a model's formula from its numbers, so that one compilation serves any numbers.

New data and edited priors change the numbers only. Whatever depends on no parameter is worked out
here, once, and reaches the compiled formula as an input.
"""

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
import pymc as pm
import pytensor.scalar
import pytensor.tensor as pt
from pytensor.graph import Apply, Constant, Variable
from pytensor.graph.traversal import graph_inputs, toposort
from pytensor.tensor.basic import Alloc
from pytensor.tensor.elemwise import Elemwise

SMALL = 2  # Inputs up to this size share one vector, since each input costs compile time.


@dataclass(frozen=True)
class Template:
    """A formula as a list of operations. Equal templates can share compiled code.

    A reference is ("result", index), ("number", offset, shape), ("array", index, shape) or
    ("literal", type, signature). The first results are the parameters.
    """

    shapes: tuple[tuple[int, ...], ...]
    steps: tuple[tuple[Any, tuple[tuple, ...]], ...]
    outputs: tuple[tuple, ...]

    def build(self, point: Variable, inputs: list[Variable]) -> list[Variable]:
        """The log density and each named variable, as functions of a flat point and the inputs."""
        ends = np.cumsum([prod(shape) for shape in self.shapes])
        results = [
            _piece(point, end - prod(shape), shape)
            for shape, end in zip(self.shapes, ends, strict=True)
        ]

        def resolve(kind: str, where: Any, what: Any = None) -> Variable:
            if kind == "result":
                return results[where]
            if kind == "number":
                return _piece(inputs[0], where, what)
            if kind == "array":
                return pt.specify_shape(inputs[where], what)
            return where.make_constant(what[1])

        for op, references in self.steps:
            operands = [resolve(*each) for each in references]
            if isinstance(op, Alloc):
                operands[1:] = [length.astype("int64") for length in operands[1:]]
            results += op.make_node(*operands).outputs
        return [resolve(*each) for each in self.outputs]


def _piece(vector: Variable, offset: int, shape: tuple[int, ...]) -> Variable:
    size = prod(shape)
    if size == 1:
        return pt.shape_padleft(vector[offset], len(shape))
    if vector.type.shape == (None,):  # A slice would need a shape check, which is slow to compile.
        return pt.stack([vector[offset + i] for i in range(size)]).reshape(shape)
    return vector[offset : offset + size].reshape(shape)


def separate(model: pm.Model, shapes: tuple) -> tuple[Template, list[np.ndarray]]:
    """The template of a model's log density and named variables, and its inputs for this model."""
    named = model.free_RVs + model.deterministics
    outputs = [model.logp(), *model.replace_rvs_by_values(named)]
    written = set(graph_inputs(named + model.observed_RVs + model.potentials))
    moving = {var: ("result", index) for index, var in enumerate(model.value_vars)}
    fixed = {
        var: var.data if isinstance(var, Constant) else var.get_value()
        for var in graph_inputs(outputs)
        if var not in moving
    }
    numbers: list[float] = [0.0]  # never empty
    arrays: list[np.ndarray] = []
    lifted: dict[Variable, tuple] = {}

    def refer(var: Variable, may_vary: bool = False) -> tuple:
        if var in moving:
            return moving[var]
        if not may_vary or var.dtype == "bool" or (var not in written and _is_round(fixed[var])):
            return ("literal", var.type, var.type.make_constant(fixed[var]).signature())
        if var not in lifted:
            value = np.asarray(fixed[var], dtype=float)
            if value.size <= SMALL:
                lifted[var] = ("number", len(numbers), value.shape)
                numbers.extend(value.flat)
            else:
                arrays.append(value)
                shape = tuple(1 if flat else None for flat in var.type.broadcastable)
                lifted[var] = ("array", len(arrays), shape)
        return lifted[var]

    steps = []
    for node in toposort(outputs):
        if any(var in moving for var in node.inputs):
            references = (refer(var, _may_vary(node, i)) for i, var in enumerate(node.inputs))
            steps.append((node.op, tuple(references)))
            moving |= {var: ("result", len(moving) + i) for i, var in enumerate(node.outputs)}
        else:
            cells: list[list[Any]] = [[None] for _ in node.outputs]
            with np.errstate(all="ignore"):  # both branches of a switch are worked out
                node.op.perform(node, [fixed[var] for var in node.inputs], cells)
            fixed |= {var: cell[0] for var, cell in zip(node.outputs, cells, strict=True)}
            if written.intersection(node.inputs):
                written.update(node.outputs)
    template = Template(shapes, tuple(steps), tuple(map(refer, outputs)))
    return template, [np.array(numbers), *arrays]


def _is_round(value: np.ndarray) -> bool:
    """Whether this is the kind of constant that PyTensor needs to see to simplify a density."""
    return np.size(value) == 1 and abs(np.ravel(value)[0]) in (0, 0.5, 1, 2, np.inf)


def _may_vary(node: Apply, position: int) -> bool:
    """Whether this input is plain arithmetic or a length, rather than an index or an exponent."""
    if isinstance(node.op, Alloc):
        return position > 0 and node.outputs[0].type.shape[position - 1] not in range(SMALL + 1)
    return (
        isinstance(node.op, Elemwise)
        and any(var.dtype == "float64" for var in node.inputs)
        and not (node.op.scalar_op == pytensor.scalar.pow and position == 1)
    )
