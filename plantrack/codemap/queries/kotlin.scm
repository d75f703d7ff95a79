(class_declaration (type_identifier) @name) @class
(object_declaration (type_identifier) @name) @class
(delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base)])
(function_declaration (simple_identifier) @name) @function
(function_declaration (simple_identifier) @name [(user_type) (nullable_type)] @type) @function
(function_declaration receiver: (_) @owner (simple_identifier) @name) @function

(call_expression . (_) @call)

(import_header (identifier) @path .)
(import_header (identifier) @path (import_alias (_) @alias))
(import_header (identifier) @module (wildcard_import)) @import.all

(parameter (simple_identifier) @variable [(user_type) (nullable_type)] @type)
(class_parameter (simple_identifier) @variable [(user_type) (nullable_type)] @type)
(variable_declaration (simple_identifier) @variable [(user_type) (nullable_type)] @type)
(property_declaration (variable_declaration (simple_identifier) @variable) (call_expression) @value)
