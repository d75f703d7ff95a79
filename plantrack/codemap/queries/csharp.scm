(class_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @type.definition
(interface_declaration name: (_) @name) @interface
(base_list (_) @base)
(method_declaration returns: (_) @type name: (_) @name) @method
; An extension method's base is the type that it extends.
(parameter (modifier) @_this type: (_) @base (#eq? @_this "this"))
(local_function_statement name: (_) @name) @function
(constructor_declaration name: (_) @name) @constructor
(lambda_expression) @closure

(invocation_expression function: [(identifier) (generic_name) (member_access_expression) (conditional_access_expression)] @call)
(conditional_access_expression condition: (_) @receiver
  (invocation_expression function: (member_binding_expression name: (_) @call)))
(object_creation_expression type: (_) @call)

(parameter type: (_) @type name: (_) @variable)
(property_declaration type: (_) @type name: (_) @variable)
(variable_declaration type: (_) @type (variable_declarator name: (_) @variable))
(variable_declaration (variable_declarator name: (_) @variable
  [(object_creation_expression) (invocation_expression) (await_expression)] @value))
