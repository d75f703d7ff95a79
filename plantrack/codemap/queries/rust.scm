(struct_item name: (_) @name) @class
(enum_item name: (_) @name) @class
(trait_item name: (_) @name) @interface
(type_item name: (_) @name) @type.definition
(const_item name: (_) @name) @constant
(impl_item type: (_) @name) @extension
(impl_item trait: (_) @base)
(function_item name: (_) @name return_type: (_)? @type) @function
(function_signature_item name: (_) @name return_type: (_)? @type) @function
(macro_definition name: (_) @name) @function
(closure_expression) @closure

(call_expression function: (_) @call)
(macro_invocation macro: (_) @call)
(struct_expression name: (_) @call)
; A macro's arguments are only tokens. A name before a parenthesis is most likely a call.
(token_tree ["(" "," "!" "&"] . (identifier) @call . (token_tree . "("))
(token_tree (_) @receiver . ["." "::"] . (identifier) @call . (token_tree . "("))

(use_declaration argument: (scoped_identifier) @path)
(use_declaration argument: (use_as_clause path: (_) @path alias: (_) @alias))
(use_declaration argument: (scoped_use_list path: (_) @module
  list: (use_list [(identifier) (scoped_identifier) (self)] @path)))
(use_declaration argument: (scoped_use_list path: (_) @module
  list: (use_list (scoped_use_list path: (_) @within list: (use_list [(identifier) (scoped_identifier) (self)] @path)))))
(use_declaration argument: (scoped_use_list path: (_) @module
  list: (use_list (use_as_clause path: (identifier) @name alias: (_) @alias))))
(use_declaration argument: (use_wildcard (_) @module)) @import.all
(mod_item name: (_) @module !body)

(parameter pattern: (identifier) @variable type: (_) @type)
(field_declaration name: (_) @variable type: (_) @type)
(let_declaration pattern: (identifier) @variable type: (_)? @type value: (_)? @value)
