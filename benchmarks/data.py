"""Where the public data sets are: ../shared/data, or the folder that ANSWERPATH_DATA names."""

import os
from pathlib import Path

DATA = Path(os.environ.get("ANSWERPATH_DATA") or Path(__file__).parents[2] / "shared" / "data").resolve()
