"""Every error and line of progress has its Chinese."""

import ast
import string
from pathlib import Path

import pytest

import benchwhy as package
from benchwhy.text import translation

ROOT = Path(package.__file__).parent
# The place of the template among each call's arguments.
TEMPLATE_AT = {"UserError": 0, "MachineError": 0, "UnreachableError": 0, "say": 0, "translate": 0, "UnreadableError": 1}
PARTS = sorted(path.name for path in ROOT.iterdir() if path.name == "cli.py" or (path / "__init__.py").exists())


def templates_in(path):
    for file in [path] if path.is_file() else sorted(path.rglob("*.py")):
        for call in (node for node in ast.walk(ast.parse(file.read_text("utf-8"))) if isinstance(node, ast.Call)):
            place = TEMPLATE_AT.get(getattr(call.func, "id", None) or getattr(call.func, "attr", None))
            if place is not None and len(call.args) > place:
                yield f"{file.relative_to(ROOT)}:{call.lineno}", call.args[place], call


def fields(template):
    return {field for _, field, _, _ in string.Formatter().parse(template) if field}


@pytest.mark.parametrize("part", PARTS)
def test_each_template_has_a_translation_with_the_same_facts(part):
    faults = []
    for place, template, call in templates_in(ROOT / part):
        if isinstance(template, ast.JoinedStr | ast.BinOp | ast.IfExp):
            faults.append(f"{place}: the template is not one literal")
        elif isinstance(template, ast.Constant):
            chinese, facts = translation.catalog("zh").get(template.value), {fact.arg for fact in call.keywords}
            if chinese is None:
                faults.append(f"{place}: no Chinese for {template.value!r}")
            elif facts and None not in facts and not fields(template.value) == fields(chinese) == facts:
                faults.append(f"{place}: the facts differ")
    assert not faults, "\n".join(faults)


def test_no_translation_is_left_over():
    used = {template.value for _, template, _ in templates_in(ROOT) if isinstance(template, ast.Constant)}
    assert sorted(set(translation.catalog("zh")) - used) == []


def test_progress_and_errors_follow_the_language(benchwhy, command):
    assert "正在构建" in benchwhy(command, "run", "--lang", "zh", "--forks", "1", "--param", "size=1").err
    refused = benchwhy(command, "run", "--lang", "zh", "--ref", "nowhere")
    assert refused.status == 2
    assert "nowhere" in refused.err
    assert "is not a commit" not in refused.err
