"""The Markdown pages and figures of a verification report."""
