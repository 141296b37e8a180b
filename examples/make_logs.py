"""Write the logs of two made-up runs, `old/` and `new/`, as lm-evaluation-harness lays them out.

No model is called. The new prompt makes sums right more often, and unit conversions less often.
"""

import json
from pathlib import Path
from random import Random

PROMPTS = {"old": "{}", "new": "Work step by step, and end on the number. {}"}
SKILL = {"old": {"sums": 0.62, "units": 0.84}, "new": {"sums": 0.85, "units": 0.74}}
ITEMS = {"sums": 400, "units": 150}


def item(task: str, number: int) -> tuple[str, int]:
    a, b = 12 + number, 12 + number * 7 % 80
    if task == "sums":
        return f"What is {a} * {b} + {b}?", a * b + b
    return f"How many minutes are {a} hours?", a * 60


def samples(run: str, task: str) -> list[dict]:
    questions, luck, lines = Random(task), Random(run + task), []
    for number in range(ITEMS[task]):
        question, right = item(task, number)
        # Mostly the item decides, so that both runs tend to miss the same ones.
        difficulty = questions.random()
        difficulty = difficulty if luck.random() < 0.85 else luck.random()
        answer = right if difficulty < SKILL[run][task] else right + 10 * luck.randint(1, 9)
        for name, extracted in ("strict-match", "[invalid]"), ("flexible-extract", str(answer)):
            lines.append(
                {
                    "doc_id": number,
                    "doc": {"question": question},
                    "target": str(right),
                    "arguments": {"gen_args_0": {"arg_0": PROMPTS[run].format(question)}},
                    "resps": [[f"It is {answer}."]],
                    "filtered_resps": [extracted],
                    "filter": name,
                    "metrics": ["exact_match"],
                    "exact_match": float(extracted == str(right)),
                }
            )
    return lines


for run in PROMPTS:
    Path(run, "model").mkdir(parents=True, exist_ok=True)
    for task in ITEMS:
        text = "".join(json.dumps(line) + "\n" for line in samples(run, task))
        Path(run, "model", f"samples_{task}_2026-01-01T00-00-00.jsonl").write_text(text)
