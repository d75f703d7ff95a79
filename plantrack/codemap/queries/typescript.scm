; include ecmascript
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @type.definition
(type_alias_declaration name: (_) @name) @type.definition
(extends_clause value: (_) @base)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)
(function_declaration name: (_) @name return_type: (_) @type) @function
(method_definition name: (_) @name return_type: (_) @type) @method
(variable_declarator name: (identifier) @name value: (arrow_function return_type: (_) @type)) @function
(method_signature name: (_) @name return_type: (_)? @type) @method
(abstract_method_signature name: (_) @name return_type: (_)? @type) @method
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @method

(public_field_definition name: (_) @variable type: (_)? @type value: (_)? @value)
(property_signature name: (_) @variable type: (_) @type)
(variable_declarator name: (identifier) @variable type: (_) @type)
(required_parameter pattern: (identifier) @variable type: (_)? @type)
(optional_parameter pattern: (identifier) @variable type: (_)? @type)
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field type: (_) @type)
