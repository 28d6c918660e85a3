"""`coverage`: how much of a model the patterns take, as data, tables and a page."""
