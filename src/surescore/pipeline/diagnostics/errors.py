"""Notes on errors of numbers that too few rows tell of."""

from collections.abc import Iterator

import numpy as np

from surescore.messages import Note, counted, joined
from surescore.pipeline.diagnostics.context import DiagnosticContext
from surescore.summaries.model import Summaries

CARRYING_SHARE = 1 / 5
"""Of the rows. Normal errors have a third of them carry the squared error."""

ENOUGH_CARRYING = 300
"""With so many the intervals hold, however few they are beside all the rows."""

FEW_ROWS = 20


def error_diagnostics(context: DiagnosticContext) -> Iterator[Note]:
    design = context.summaries[0].design
    if design.n < FEW_ROWS:
        text = (
            f"The results rest on only {counted(design.n, 'row')}, which may show none of the "
            "larger errors. The intervals are rough."
        )
        yield Note("few_rows", text)
    few = min(CARRYING_SHARE * design.effective_n, ENOUGH_CARRYING)
    carrying = {at: carrying_rows(each) for at, each in enumerate(context.summaries)}
    if not (models := [at for at, rows in carrying.items() if rows < few]):
        return
    names = [context.summaries[at].model.name for at in models]
    whose = f" of {joined(names)}" * (len(carrying) > 1)
    yield Note(
        "few_rows_carry_error",
        f"A few rows carry most of the squared error{whose}: in effect "
        f"{min(carrying[at] for at in models):,.0f} of the {design.n:,.0f}. Check them. Worse ones "
        "may have been missed, so results that rest on squares (rmse, r2, mse, pearson) may look "
        f"surer than they are. For a steadier one, {context.look_at('mae')}.",
    )


def carrying_rows(summaries: Summaries) -> float:
    """Kish's number of rows with equal squared errors that would weigh as these do; NaN if none."""
    squares = summaries.errors.mean(squared_error=1)
    spread = squares.influence.row_variance[0] / np.square(squares.value)
    return float(1 / (spread + 1 / summaries.design.effective_n))
