"""The operations that cut the graph down to what the dashboard can draw."""

import random
from collections import Counter

from support import by_path

SMALL = {
    "app/main.py": "import app.core.money\nimport app.core.tax\nimport lib.a\n",
    "app/core/money.py": "A = 1\nB = 2\n",
    "app/core/tax.py": "import app.core.money\n",
    "lib/a.py": "import lib.b\n",
    "lib/b.py": "import lib.a\n",
    "tests/test_main.py": "import app.main\ndef test_it(): pass\n",
}
LCOV = "SF:app/core/money.py\nDA:1,1\nDA:2,0\nend_of_record\n"


def draw(server, what, **arguments):
    return server.call(f"draw_{what}", **arguments).answer


def links(picture, only_drawn=False):
    paths = [node["path"] for node in picture["nodes"]]
    kept = [link for link in picture["links"] if link["drawn"] or not only_drawn]
    return {(paths[link["from"]], paths[link["to"]]): link["imports"] for link in kept}


def test_folders_unfold_and_count_their_imports(project, server):
    project.commit(SMALL)
    assert links(draw(server, "folders")) == {("app", "lib"): 1, ("tests/test_main.py", "app"): 1}

    unfolded = draw(server, "folders", open=["app", "gone"])
    assert unfolded["open"] == ["app"]
    assert links(unfolded, only_drawn=True) == {
        ("app/main.py", "app/core"): 2,
        ("app/main.py", "lib"): 1,
        ("tests/test_main.py", "app/main.py"): 1,
    }
    assert draw(server, "folders", open=["app/core/tax.py"])["open"] == ["app", "app/core"]


def test_coverage_says_what_it_misses(project, server):
    project.commit(SMALL)
    assert not draw(server, "folders")["measured"]

    project.write({"lcov.info": LCOV})
    nodes = by_path(draw(server, "folders")["nodes"])
    assert [nodes["app"][it] for it in ("percent", "unmeasured", "stale")] == [50, 2, 0]
    assert [nodes["lib"][it] for it in ("percent", "unmeasured")] == [None, 2]
    assert [nodes["tests/test_main.py"][it] for it in ("tests", "unmeasured")] == [1, 0]

    project.append("app/core/money.py", "C = 3\n")
    assert by_path(draw(server, "folders")["nodes"])["app"]["stale"] == 1

    project.write({"lcov.info": "<html></html>"})
    broken = draw(server, "folders")
    assert (len(broken["nodes"]), broken["measured"]) == (3, False)
    assert [warning["code"] for warning in broken["warnings"]] == ["unreadable_coverage"]


def test_a_neighbourhood_follows_direction_and_depth(project, server):
    project.commit(SMALL)

    def drawn(**arguments):
        return set(links(draw(server, "neighbourhood", file="lib/a.py", **arguments), True))

    a, b, main = "lib/a.py", "lib/b.py", "app/main.py"
    assert drawn() == {(a, b), (b, a), (main, a)}
    assert drawn(direction="dependencies", depth=3) == {(a, b)}
    assert drawn(direction="dependents", depth=2) == {
        (b, a),
        (main, a),
        ("tests/test_main.py", main),
    }
    assert links(draw(server, "chain", files=[a, b, a]), True) == {(a, b): 1, (b, a): 1}


def test_limits_are_named(project, server):
    project.commit({f"m{n}.py": f"import m{(n + 1) % 45}\n" for n in range(45)})
    cycle = draw(server, "chain", files=[f"m{n % 45}.py" for n in range(46)])
    assert (len(cycle["nodes"]), cycle["files_left_out"]) == (40, 5)
    for refused, limit in [
        (server.call("draw_neighbourhood", file="m1.py", depth=4), "1 and 3"),
        (server.call("draw_folders", open=["a"] * 21), "limit of 20"),
    ]:
        assert (refused.status, limit in refused.json["error"]) == (400, True)


def test_random_pictures_are_small_and_agree_with_the_whole_graph(project, server):
    chance = random.Random(9)
    folders = ["a", "a/b", "a/b/c/d", "a-b", "a.b", *(f"wide/w{n}" for n in range(40))]
    files = [f"{chance.choice(folders[: chance.choice([5, 45])])}/f{n}.js" for n in range(300)]

    def imports(file):
        targets = [files[0], *chance.sample(files, 3)]
        return "".join(f"import '{'../' * file.count('/')}{it}';\n" for it in targets)

    project.commit({file: imports(file) for file in files})
    edges = [(edge["from"], edge["to"]) for edge in server.call("export_graph").answer["edges"]]
    assert len(edges) > 1000

    for _ in range(8):
        wanted = chance.choice(files)
        picture = draw(server, "folders", open=[wanted, *chance.sample(folders, 3)])
        paths = [node["path"] for node in picture["nodes"]]
        holders = {
            file: max((it for it in paths if f"{file}/".startswith(f"{it}/")), key=len, default=".")
            for file in files
        }
        assert wanted in paths
        assert len(paths) <= 30
        assert Counter(holders.values()) == {it["path"]: it["files"] for it in picture["nodes"]}
        pairs = [(holders[start], holders[end]) for start, end in edges]
        assert links(picture) == Counter(pair for pair in pairs if pair[0] != pair[1])
        assert len(links(picture, only_drawn=True)) <= 30

    hub = draw(server, "neighbourhood", file=files[0], direction="dependents")
    assert (len(hub["nodes"]), hub["files_left_out"]) == (11, 289)
