"""Reading YAML as people write it: its tree, the forms of its values, and errors by line."""
