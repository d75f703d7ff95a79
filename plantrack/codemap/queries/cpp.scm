; include c
(class_specifier name: (_) @name body: (_)) @class
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)
(function_definition type: (_)? @type declarator: [
  (function_declarator declarator: (field_identifier) @name)
  (_ (function_declarator declarator: (field_identifier) @name))]) @method
(function_definition type: (_)? @type declarator: [
  (function_declarator declarator: (qualified_identifier scope: (_) @owner name: (identifier) @name))
  (_ (function_declarator declarator: (qualified_identifier scope: (_) @owner name: (identifier) @name)))]) @method
(function_definition type: (_)? @type declarator: [
  (function_declarator declarator: (qualified_identifier name: (qualified_identifier scope: (_) @owner name: (identifier) @name)))
  (_ (function_declarator declarator: (qualified_identifier name: (qualified_identifier scope: (_) @owner name: (identifier) @name))))]) @method
(field_declaration declarator: (function_declarator declarator: (field_identifier) @name) default_value: (_)) @method

(new_expression type: (_) @call)

(field_declaration type: (_) @type declarator: [(field_identifier) @variable (pointer_declarator (field_identifier) @variable)])
(declaration type: (_) @type declarator: [
  (identifier) @variable
  (pointer_declarator (identifier) @variable)
  (init_declarator declarator: [(identifier) @variable (_ (identifier) @variable)] value: (_) @value)])
