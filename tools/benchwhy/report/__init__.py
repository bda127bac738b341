"""The sections of a report, and the renderers that turn them into text, Markdown, HTML and exports."""
