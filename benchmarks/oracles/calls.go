// Print each call in a Go module with what go/types resolves it to. See map_accuracy.py.
package main

import (
	"encoding/json"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
)

func main() {
	root, _ := filepath.Abs(os.Args[1])
	os.Chdir(root)
	files := token.NewFileSet()
	imports := importer.ForCompiler(files, "source", nil)
	filepath.WalkDir(root, func(folder string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() {
			report(root, folder, files, imports)
		}
		return nil
	})
}

func report(root, folder string, files *token.FileSet, imports types.Importer) {
	listed, err := build.ImportDir(folder, 0)
	if err != nil {
		return
	}
	var trees []*ast.File
	for _, name := range append(listed.GoFiles, listed.TestGoFiles...) {
		tree, _ := parser.ParseFile(files, filepath.Join(folder, name), nil, 0)
		trees = append(trees, tree)
	}
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	config := types.Config{Importer: imports, Error: func(error) {}}
	config.Check(listed.Name, files, trees, info)
	place := func(at token.Pos) (string, int) {
		position := files.Position(at)
		name, _ := filepath.Rel(root, position.Filename)
		return name, position.Line
	}
	for _, tree := range trees {
		ast.Inspect(tree, func(node ast.Node) bool {
			name := callee(node)
			if name == nil {
				return true
			}
			object, targets := info.Uses[name], [][]any{}
			switch object.(type) {
			case *types.Func, *types.TypeName:
				if file, line := place(object.Pos()); filepath.IsLocal(file) {
					targets = append(targets, []any{file, line})
				}
			}
			file, line := place(name.Pos())
			json.NewEncoder(os.Stdout).Encode(map[string]any{
				"file": file, "line": line, "name": name.Name, "known": object != nil, "targets": targets,
			})
			return true
		})
	}
}

func callee(node ast.Node) *ast.Ident {
	if call, ok := node.(*ast.CallExpr); ok {
		switch function := call.Fun.(type) {
		case *ast.Ident:
			return function
		case *ast.SelectorExpr:
			return function.Sel
		}
	}
	return nil
}
