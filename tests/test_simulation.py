"""No `pass` while the plain suite fails, through random edits, commits, branches and runs.

KNOCKON_SIMULATION_STEPS and KNOCKON_SIMULATION_SEEDS give a longer run, such as 250 and 1-4.
"""

import os

import pytest
from simulation.projects import DEFINITIONS, NODE, PYTHON
from simulation.vitest_project import VITEST
from simulation.world import World

from support import EXAMPLES, need, need_node_modules

MODELS = {"python": PYTHON, "definitions": DEFINITIONS, "node": NODE, "vitest": VITEST}
STEPS = int(os.environ.get("KNOCKON_SIMULATION_STEPS", "40"))
FIRST, _, LAST = os.environ.get("KNOCKON_SIMULATION_SEEDS", "1").partition("-")


@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
@pytest.mark.parametrize("model", MODELS)
def test_a_pass_is_never_false(tmp_path, model, seed):
    need("node")
    if MODELS[model].links:
        need_node_modules(EXAMPLES / "shop/web")
    tally = World(tmp_path.resolve(), MODELS[model], seed).play(STEPS)
    print(dict(tally))
    assert tally["pass"] > 0
