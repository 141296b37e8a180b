"""The logs of lm-evaluation-harness, Inspect and promptfoo, as one long table."""
