"""The build tools. A module here that defines `TOOL`, a BuildTool, needs no other registration."""
