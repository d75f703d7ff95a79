(function_definition type: (_)? @type declarator: [
  (function_declarator declarator: (identifier) @name)
  (_ (function_declarator declarator: (identifier) @name))
  (_ (_ (function_declarator declarator: (identifier) @name)))]) @function
(preproc_function_def name: (_) @name) @function
(preproc_def name: (_) @name value: (_)) @constant
(struct_specifier name: (_) @name body: (_)) @class
(enum_specifier name: (_) @name body: (_)) @type.definition
(type_definition declarator: (type_identifier) @name) @type.definition

(call_expression function: (_) @call)

(preproc_include path: [(string_literal) (system_lib_string)] @module) @import.file

(parameter_declaration type: (_) @type declarator: [(identifier) @variable (_ (identifier) @variable)])
