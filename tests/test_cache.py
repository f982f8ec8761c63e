"""Only files that changed are parsed again, and the answer is as fresh as a first one."""

import re
import shutil

from support import selected


def parsed(project):
    log = project.run("--verbose", "check").stderr
    counts = re.search(r"parsed (\d+) of (\d+) source files", log)
    assert counts, log
    return int(counts[1]), int(counts[2])


def test_second_check_parses_nothing_and_an_edit_parses_one(shop):
    first, total = parsed(shop)
    assert first == total > 0
    assert parsed(shop) == (0, total)
    shop.append("src/shop/cart.py", "LIMIT = 99\n")
    assert parsed(shop) == (1, total)


def test_edit_of_the_same_size_is_seen(shop):
    shop.write({"tests/test_new.py": "import shop.tax\n"})
    assert "tests/test_new.py" not in selected(shop.json("check", "src/shop/cart.py"))
    shop.write({"tests/test_new.py": "import shop.api\n"})
    assert "tests/test_new.py" in selected(shop.json("check", "src/shop/cart.py"))


def test_new_file_resolves_an_import_in_an_unchanged_one(shop):
    shop.append("web/src/price.ts", 'import "./currency";\n')
    assert shop.json("graph", "export")["unresolved"]
    shop.write({"web/src/currency.ts": "export {};\n"})
    assert shop.json("graph", "export")["unresolved"] == []


def test_damaged_or_deleted_cache_is_rebuilt(shop):
    graph = shop.json("graph", "export")
    state = shop.root / ".knockon"
    kept = (".gitignore", "history.db")
    cache = [file for file in state.rglob("*") if file.is_file() and not file.name.startswith(kept)]
    assert cache
    for file in cache:
        file.write_bytes(file.read_bytes()[:40])
    assert shop.json("graph", "export") == graph
    shutil.rmtree(state)
    assert shop.json("graph", "export") == graph


def test_large_cache_is_fresh_after_one_edit_and_saved_after_many(shop):
    names = [f"many/module_{number}.py" for number in range(1000)]
    shop.write(dict.fromkeys(names, ""))
    parsed(shop)
    shop.write({names[0]: "import shop.tax\n"})
    assert parsed(shop)[0] == 1
    assert names[0] in {edge["from"] for edge in shop.json("graph", "export")["edges"]}
    shop.write(dict.fromkeys(names[:100], "import shop.api\n"))
    assert [parsed(shop)[0], parsed(shop)[0]] == [100, 0]
