"""Writes the Markdown pages and the figures of a verification report.

A page about the run as a whole is a template in `templates/`, which holds that page's headings and prose.
`report` chooses the data for each. Whatever describes a single claim, such as its statement, witness or
repair, is written by a Python function, because several pages and `farcheck prove --out` use the same
pieces. A claim's own page consists only of such pieces, so `claim_pages` puts it together without a template.
"""
