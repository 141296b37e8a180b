"""Keeps the first release's pickles opening. Nothing in the package imports this.

A pickle names the module of each class and function in it. Today's pickles name only `surescore`,
`surescore.results` and `surescore.sklearn`, so that the files behind them are free to move. The
first release's named the files themselves:

- `surescore.analyses.*`, which are gone. Importing this module makes each stand for `surescore`.
- `surescore.messages`, `surescore.results.*` and `surescore.sklearn.*`, which are still there. If
  one moves, or a name moves out of it, the old name must still import.

`tests/compatibility/pickles/` holds a pickle of each.
"""

import sys

import surescore

_GONE = "accumulator compare cross_validate dependence evaluate means plan proportion rank"
sys.modules.update({f"{__name__}.{name}": surescore for name in _GONE.split()})
