"""Sets a statement, its proof and its witness in Markdown, with mathematics that GitHub can typeset."""
