"""Present the experiments' results as Markdown, figures and JSON."""
