"""Sentences in each language, and the blocks and number formats that reports are made of."""
