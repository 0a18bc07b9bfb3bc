"""The checker's results as Markdown that reads well on GitHub. Nothing here takes part in a verdict."""
