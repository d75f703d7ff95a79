(class_declaration name: (_) @name) @class
(trait_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(base_clause (_) @base)
(class_interface_clause (_) @base)
(use_declaration [(name) (qualified_name)] @base)
(function_definition name: (_) @name return_type: (_)? @type) @function
(method_declaration name: (_) @name return_type: (_)? @type) @method

(function_call_expression function: [(name) (qualified_name)] @call)
(member_call_expression object: (_) @receiver name: (name) @call)
(nullsafe_member_call_expression object: (_) @receiver name: (name) @call)
(scoped_call_expression scope: (_) @receiver name: (name) @call)
(object_creation_expression [(name) (qualified_name)] @call)

(namespace_use_declaration (namespace_use_clause . [(name) (qualified_name)] @path alias: (_)? @alias))
(namespace_use_declaration (namespace_name) @module
  body: (_ (namespace_use_clause . [(name) (qualified_name)] @path alias: (_)? @alias)))
([(require_expression (_) @module) (require_once_expression (_) @module)
  (include_expression (_) @module) (include_once_expression (_) @module)] @import.file)

(simple_parameter type: (_) @type name: (_) @variable)
(property_promotion_parameter type: (_) @type name: (_) @field)
(property_declaration type: (_) @type (property_element name: (_) @variable))
(assignment_expression left: [(variable_name) (member_access_expression)] @variable right: (_) @value)
