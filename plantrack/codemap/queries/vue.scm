(script_element (raw_text) @embedded)
(interpolation (raw_text) @embedded)
(directive_attribute (quoted_attribute_value (attribute_value) @embedded))
; A handler that is given by name.
((directive_attribute (quoted_attribute_value (attribute_value) @call)) @_directive
  (#match? @_directive "^(@|v-on)") (#match? @call "^[A-Za-z_.]+$"))
(start_tag (tag_name) @call (#match? @call "^[A-Z]"))
(self_closing_tag (tag_name) @call (#match? @call "^[A-Z]"))
