(class_declaration name: (type_identifier) @name) @class
(class_declaration name: (user_type) @name) @extension
(protocol_declaration name: (_) @name) @interface
(inheritance_specifier inherits_from: (_) @base)
(function_declaration . (modifiers)? . (simple_identifier) @name) @function
(function_declaration (simple_identifier) @name [(user_type) (optional_type)] @type) @function
(protocol_function_declaration (simple_identifier) @name) @method
(init_declaration "init" @name) @constructor

(call_expression . (_) @call)

(parameter (simple_identifier) @variable . [(user_type) (optional_type)] @type)
(property_declaration (pattern (simple_identifier) @variable) (type_annotation (_) @type))
(property_declaration (pattern (simple_identifier) @variable) value: (_) @value)
