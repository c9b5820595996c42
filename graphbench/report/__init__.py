"""Tables, pages and plots, made from records alone.

`privacy` makes a public copy of the records, and `summary` groups and pools them into one Summary.
`ranking` orders the drivers in it. `headline`, `findings`, `methods`, `tables/` and `plots/` show
that, `outline` puts them in order, and `formats/` only renders them.

`trend/` does the same for --trend, and `decisions/` for `compare`, `tune` and `history`.
"""
