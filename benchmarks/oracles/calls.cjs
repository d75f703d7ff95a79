// Print each call in a TypeScript project with what the compiler resolves it to.
// See map_accuracy.py.
const path = require("path");
const ts = require("typescript");

const root = path.resolve(process.argv[2]);
const files = ts.sys.readDirectory(root, [".ts", ".tsx"]);
const program = ts.createProgram(files, {
  target: ts.ScriptTarget.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  module: ts.ModuleKind.ESNext,
});
const checker = program.getTypeChecker();

function place(node) {
  const source = node.getSourceFile();
  const { line } = source.getLineAndCharacterOfPosition(node.getStart());
  return [path.relative(root, source.fileName), line + 1];
}

function isCallable(node) {
  const value = ts.isParameter(node) ? undefined : node.initializer;
  return value ? ts.isFunctionLike(value) : ts.isFunctionLike(node) || ts.isClassLike(node);
}

function visit(node) {
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) {
    const callee = ts.isPropertyAccessExpression(node.expression) ? node.expression.name : node.expression;
    if (ts.isIdentifier(callee)) {
      let symbol = checker.getSymbolAtLocation(callee);
      if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
      const declarations = symbol?.declarations ?? [];
      // Of overloads, the last is the one with a body.
      const targets = declarations
        .filter((one) => one.name && isCallable(one) && files.includes(one.getSourceFile().fileName))
        .slice(-1)
        .map((one) => place(one.name));
      const [file, line] = place(callee);
      console.log(JSON.stringify({ file, line, name: callee.text, known: declarations.length > 0, targets }));
    }
  }
  ts.forEachChild(node, visit);
}

files.forEach((file) => visit(program.getSourceFile(file)));
