"""The stages of a run, resuming, and the merging of shards.

A command calls the stages that it needs, from stages.py and planning.py, in this order: build, discover, select, shard,
find_reached, spot_check, estimate, start, prioritise, measure and explain_verdicts.
"""
