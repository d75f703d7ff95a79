(binary_operator lhs: (identifier) @name operator: ["<-" "<<-" "="] rhs: (function_definition)) @function
(binary_operator lhs: (identifier) @name rhs: (call function: (_) @_maker)
  (#match? @_maker "(R6Class|setRefClass|setClass)$")) @class
(argument name: (identifier) @name value: (function_definition)) @method

; A dot is part of a name here, so a call's name is taken as it is written.
(call function: (identifier) @call.name)
(call function: (namespace_operator rhs: (identifier) @call.name))
(call function: (extract_operator lhs: (_) @receiver rhs: (identifier) @call.name))

(call function: (_) @_f arguments: (arguments . (argument value: (string) @module)) (#eq? @_f "source")) @import.file

(parameter name: (identifier) @variable)
