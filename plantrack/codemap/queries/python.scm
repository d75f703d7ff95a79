(class_definition name: (_) @name) @class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
(function_definition name: (_) @name return_type: (_)? @type) @function
(decorated_definition
  (decorator (_) @_kind (#match? @_kind "(property|setter)$"))
  (function_definition name: (_) @name return_type: (_)? @type) @property)
(module (assignment left: (identifier) @name) @constant (#match? @name "^_*[A-Z]"))
(lambda) @closure

(call function: (_) @call)
(decorator [(identifier) (attribute)] @call)

(import_statement name: (dotted_name) @module) @import.top
(import_statement name: (aliased_import name: (_) @module alias: (_) @alias))
(import_from_statement module_name: (_) @module name: (dotted_name) @name)
(import_from_statement module_name: (_) @module name: (aliased_import name: (_) @name alias: (_) @alias))
(import_from_statement module_name: (_) @module (wildcard_import)) @import.all

(assignment left: [(identifier) (attribute)] @variable type: (_)? @type right: (_)? @value)
(parameters (identifier) @variable)
(lambda_parameters (identifier) @variable)
(default_parameter name: (_) @variable)
(typed_parameter (identifier) @variable type: (_) @type)
(typed_default_parameter name: (_) @variable type: (_) @type)
(as_pattern . (_) @value alias: (_) @variable)
(for_statement left: (identifier) @variable)
(for_in_clause left: (identifier) @variable)
(pattern_list (identifier) @variable)
