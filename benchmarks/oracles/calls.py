"""Print each call in a Python project with what jedi takes it to reach. See map_accuracy.py."""

import ast
import importlib
import json
import sys
from pathlib import Path


def main() -> None:
    jedi = importlib.import_module("jedi")
    root = Path(sys.argv[1]).resolve()
    project = jedi.Project(root)
    for path in sorted(root.rglob("*.py")):
        script = jedi.Script(path=path, project=project)
        for callee in callees(ast.parse(path.read_bytes())):
            line, column = callee.end_lineno, (callee.end_col_offset or 1) - 1
            names = script.goto(line, column, follow_imports=True)
            inside = [
                [name.module_path.relative_to(root).as_posix(), name.line]
                for name in names
                if name.type in ("function", "class")
                and name.module_path
                and name.module_path.is_relative_to(root)
            ]
            word = callee.attr if isinstance(callee, ast.Attribute) else callee.id
            site = {"file": path.relative_to(root).as_posix(), "line": line, "name": word}
            print(json.dumps(site | {"known": bool(names), "targets": inside}))


def callees(tree: ast.AST) -> list[ast.Name | ast.Attribute]:
    called = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    called += [one for node in ast.walk(tree) for one in getattr(node, "decorator_list", ())]
    return [node for node in called if isinstance(node, ast.Name | ast.Attribute)]


if __name__ == "__main__":
    main()
