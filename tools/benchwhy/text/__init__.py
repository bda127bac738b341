"""Sentences in each language, and the blocks and number formats that reports are made of.

Errors and progress are written in English where they occur. Pass UserError, console.say or translate one literal
template, and give its facts as keywords. Then add the Chinese to a file in errors/, with the English as its key:

    "Building {name}" = "正在构建 {name}"

A test fails if a template has no translation, or if a translation is no longer used. The sentences of reports are apart
from these, in reports/en.toml and reports/zh.toml.

When a user's build or benchmark fails, raise FailureError with a code from the [failure] table of those two files. The
run stores the code, its facts, the program's own output and the path of the log, and no sentence. So a stored run can
be reported in either language, and a message can be reworded without breaking old runs.
"""
