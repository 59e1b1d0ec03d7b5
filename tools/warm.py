"""Fill the compile cache, so that a student's first Run All is already the quick one."""

from concurrent.futures import ThreadPoolExecutor, as_completed

from tools import NOTEBOOKS
from tools.execute import execute

TAGS = ["parameters", "model", "fit"]
DRAWS = 200  # The compiled code is the same for any number.

if __name__ == "__main__":
    line = f"\rCompiling the models: {{}} of {len(NOTEBOOKS)} notebooks"
    print(line.format(0), end="", flush=True)
    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(execute, path, TAGS, DRAWS=DRAWS) for path in NOTEBOOKS]
        for done, job in enumerate(as_completed(jobs), 1):
            if job.exception():
                print(f"\nOne notebook will compile when it first runs: {job.exception()}")
            print(line.format(done), end="", flush=True)
    print()
