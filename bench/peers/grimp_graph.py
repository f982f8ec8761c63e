"""Usage: grimp_graph.py count|edges PACKAGE  Builds grimp's graph of ./PACKAGE, with no cache."""

import sys

import grimp  # type: ignore[import-not-found]

_, wanted, package = sys.argv
sys.path.insert(0, ".")
graph = grimp.build_graph(package, cache_dir=None)
if wanted == "count":
    print(graph.count_imports())
else:
    for importer in graph.modules:
        for imported in graph.find_modules_directly_imported_by(importer):
            print(importer, imported)
