; What JavaScript and TypeScript share.
(class_declaration name: (_) @name) @class
(class name: (_) @name) @class
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: [(property_identifier) (private_property_identifier)] @name) @method
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)]) @function
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @method
(assignment_expression
  left: (member_expression object: (member_expression object: (identifier) @owner property: (_) @_p) property: (_) @name)
  right: [(arrow_function) (function_expression)] (#eq? @_p "prototype")) @method
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name)
  right: [(arrow_function) (function_expression)] (#match? @_exports "^(module\\.)?exports$")) @function
(export_statement (lexical_declaration (variable_declarator name: (identifier) @name) @constant))
(export_statement "default" [(identifier) @default (_ name: (_) @default)])
(assignment_expression left: (_) @_exports right: (identifier) @default (#eq? @_exports "module.exports"))
(assignment_expression left: (_) @_exports right: [(function_expression name: (_) @default) (class name: (_) @default)]
  (#eq? @_exports "module.exports"))
(assignment_expression left: (_) @_exports right: (function_expression name: (_) @name) @function
  (#eq? @_exports "module.exports"))
; `export default memo(Card)` is still that component.
(export_statement "default" (call_expression arguments: (arguments . (function_expression name: (_) @name) @function)))
(export_statement "default" (call_expression arguments: (arguments . (function_expression name: (_) @default))))
(export_statement "default" (call_expression arguments: (arguments . (identifier) @default)) (#match? @default "^[A-Z][a-z]"))
[(arrow_function) (function_expression)] @closure

(call_expression function: [(identifier) (member_expression)] @call)
(new_expression constructor: (_) @call)

(import_statement (import_clause (identifier) @alias) source: (_) @module) @import.default
(import_statement (import_clause (namespace_import (_) @alias)) source: (_) @module)
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @name alias: (_)? @alias))) source: (_) @module)
(import_statement . source: (_) @module) @import.file
(export_statement (export_clause (export_specifier name: (_) @name alias: (_)? @alias)) source: (_) @module)
(export_statement "*" source: (_) @module) @import.all
(export_statement (namespace_export (_) @alias) source: (_) @module)
(export_statement (export_clause (export_specifier name: (_) @value alias: (_) @variable)) !source)
(call_expression function: (import) arguments: (arguments . (string) @module)) @import.file
(call_expression function: (_) @_f arguments: (arguments . (string) @module) (#eq? @_f "require")) @import.file
(variable_declarator name: (identifier) @alias
  value: (call_expression function: (_) @_f arguments: (arguments . (string) @module)) (#eq? @_f "require"))
(variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @name)
  value: (call_expression function: (_) @_f arguments: (arguments . (string) @module)) (#eq? @_f "require"))

(variable_declarator name: (identifier) @variable value: (_)? @value)
(variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @variable) value: (_) @receiver)
(assignment_expression left: (member_expression object: (this)) @variable right: (_) @value)
(arrow_function parameter: (_) @variable)
