(type_spec name: (_) @name type: (interface_type)) @interface
(type_spec name: (_) @name) @class
(field_declaration !name type: (_) @base)
(interface_type (type_elem (_) @base))
(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @method
(method_elem name: (_) @name) @method
(function_declaration name: (_) @name result: (_) @type) @function
(method_declaration name: (_) @name result: (_) @type) @method
(method_elem name: (_) @name result: (_) @type) @method
(source_file (const_declaration (const_spec name: (_) @name) @constant))
(func_literal) @closure

(call_expression function: (_) @call)

(import_spec !name path: (_) @module)
(import_spec name: (package_identifier) @alias path: (_) @module)
(import_spec name: (dot) path: (_) @module) @import.all
(import_spec name: (blank_identifier) path: (_) @module) @import.file

(parameter_declaration name: (_) @variable type: (_) @type)
(field_declaration name: (_) @variable type: (_) @type)
(var_spec name: (_) @variable type: (_)? @type value: (expression_list . (_) @value)?)
(short_var_declaration left: (expression_list . (identifier) @variable) right: (expression_list . (_) @value))
(short_var_declaration left: (expression_list (identifier) @variable))
(range_clause left: (expression_list (identifier) @variable))
