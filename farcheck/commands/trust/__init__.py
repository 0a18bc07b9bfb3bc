"""`farcheck trust`: measures whether a wrong proof, wrong code or a wrong solver would be noticed.

`mutation/` gives the checker wrong proofs, the planted faults give the property checks wrong code, and
`second_solver` puts Z3's answers to cvc5. `measure` runs all three, and `report` presents what they found.
`code/` measures the checks' coverage of the implementation, and tries mechanical mutants of it.
"""
