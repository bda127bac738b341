"""The analysis of recorded forks. Nothing here starts a program or reads a file, so stored recordings replay it.

- The input: `recorded` has the forks, `edits` what differs between the builds, and `compilation_log` the JIT's log.
- The cost of each method: `attribution` in one fork, `breakdowns` by metric, and `gains` over all pairs.
- The method that is named: `blame` and `suspects`, with `renames`. `kinds` names the cause of its cost.
- The JIT's decisions: `fork_decisions` in one fork, and `jit` between groups of forks.
- The results: `change` for two sides, `contrasts` with `instability` for one, and `target`, `hunks`, `flame_graph`
  and `empty_work` for their parts.

Where an addition goes:

- A new cause, like a lock or the collector, is an entry of `kinds.KINDS`.
- A new decision of the JIT is found in `fork_decisions`, and given its rank in `jit`.
- A new rule on which method is named goes in `blame`.

Reports store the name of a cause or a decision, and word it in each language. So the name is also listed in
model/findings.py and text/reports/. dev/recordings/ records the forks for its test.
"""
