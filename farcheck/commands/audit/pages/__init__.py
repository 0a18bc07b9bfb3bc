"""Present an audit as Markdown, figures and a summary for the terminal."""
