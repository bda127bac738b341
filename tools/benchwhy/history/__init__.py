"""The history of runs by commit: its entries, their trends, and the exports."""
