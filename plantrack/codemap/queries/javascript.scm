; include ecmascript
; include jsx
(class_heritage (_) @base)
(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @method
(field_definition property: (_) @variable value: (_) @value)
(formal_parameters (identifier) @variable)
