"""How a case is measured: its pilot, its plan, its pairs and its controls."""
