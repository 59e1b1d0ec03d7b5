import ast
from contextlib import chdir

import arviz as az
import nbformat
import numpy as np

import lecture_utils as lu
from tools.execute import tags

# In Monte Carlo errors. Chance takes a Normal error past it once in 150,000 comparisons.
LIMIT = 4.5


def cells(path):
    return nbformat.read(path, as_version=4).cells


def run(path, only=None, **parameters):
    """Run a notebook's code in this process; return its names and the value of each cell."""
    names, values = {"__name__": "notebook"}, []
    with chdir(path.parent):
        for cell in cells(path):
            if cell.cell_type == "code" and (only is None or tags(cell) & only):
                values.append(evaluate(cell.source, names))
                if "parameters" in tags(cell):
                    names.update(parameters)
    return names, values


def evaluate(source, names):
    tree = ast.parse(source)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "cell", "exec"), names)
    return last and eval(compile(ast.Expression(last.value), "cell", "eval"), names)


def assert_exact(idata, exact):
    """Every mean, and the main parameter's quantiles, agree within Monte Carlo error."""
    table = lu.compare(idata, exact)
    assert table["gap"].abs().max() < LIMIT, table
    for share in 0.025, 0.25, 0.5, 0.75, 0.975:
        below = 1.0 * (idata.posterior[exact.name] < exact.quantile(share))
        error = np.sqrt(share * (1 - share) / float(az.ess(below, method="mean")))
        assert abs(below.mean() - share) < LIMIT * error, f"the {share} quantile"


def assert_mean(draws, expected, rounding=0):
    error = np.nan_to_num(az.mcse(np.asarray(draws))) if np.ptp(np.asarray(draws)) else 0
    assert abs(draws.mean() - expected) < LIMIT * error + rounding
