import numpy as np
import pandas as pd

import smac

SNOW = smac.load_snow_dates()
SOHO_PUMPS = smac.load_snow_pumps()


def attacks_from(table: pd.DataFrame, start: str) -> int:
    """The attacks dated `start` or later. A missing date compares as false."""
    return int(table.loc[table["date"] >= start, "attacks"].sum())


def nearest_pump(table: pd.DataFrame, x: float, y: float) -> int:
    """The number of the pump that is nearest to (x, y) in a straight line."""
    return int(table["pump"].iloc[np.argmin(np.hypot(table["x"] - x, table["y"] - y))])
