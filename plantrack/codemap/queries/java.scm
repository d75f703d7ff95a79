(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(superclass (_) @base)
(type_list (_) @base)
(method_declaration type: (_) @type name: (_) @name) @method
(constructor_declaration name: (_) @name) @constructor
(lambda_expression) @closure

(method_invocation object: (_)? @receiver name: (_) @call)
(object_creation_expression type: (_) @call)
(method_reference . (_) @receiver (identifier) @call .)

(import_declaration (scoped_identifier scope: (_) @module name: (_) @name) .)
(import_declaration (scoped_identifier) @module (asterisk)) @import.all

(lambda_expression parameters: [(identifier) @variable (inferred_parameters (identifier) @variable)])
(formal_parameter type: (_) @type name: (_) @variable)
(enhanced_for_statement type: (_) @type name: (_) @variable)
(field_declaration type: (_) @type declarator: (_ name: (_) @variable))
(local_variable_declaration type: (_) @type declarator: (_ name: (_) @variable value: (_)? @value))
