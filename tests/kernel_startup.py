"""Run by every kernel of the tests. IPython only prints an unknown magic, which nbval misses."""

from IPython import get_ipython
from IPython.core.error import UsageError


def report(shell, kind, error, traceback, tb_offset=None):
    shell.showtraceback((RuntimeError, RuntimeError(str(error)), traceback))


get_ipython().set_custom_exc((UsageError,), report)
