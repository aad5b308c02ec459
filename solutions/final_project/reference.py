import numpy as np
import pandas as pd

BILL = ["bill_length_mm", "bill_depth_mm"]


def species_means(birds: pd.DataFrame, column: str) -> dict[str, float]:
    return birds[column].groupby(birds["species"]).mean().to_dict()


def species_medians(birds: pd.DataFrame, column: str) -> dict[str, float]:
    return birds[column].groupby(birds["species"]).median().to_dict()


def _bills(birds: pd.DataFrame) -> dict[str, np.ndarray]:
    """For each species, a row of lengths and a row of depths."""
    groups = birds.dropna(subset=BILL).groupby("species")
    return {str(species): group[BILL].to_numpy(float).T for species, group in groups}


def bill_slopes(birds: pd.DataFrame) -> dict[str, float]:
    return {name: np.polyfit(*bills, 1)[0] for name, bills in _bills(birds).items()}


def swapped_slopes(birds: pd.DataFrame) -> dict[str, float]:
    return bill_slopes(birds.rename(columns=dict(zip(BILL, BILL[::-1], strict=True))))


def bill_intercepts(birds: pd.DataFrame) -> dict[str, float]:
    return {name: np.polyfit(*bills, 1)[1] for name, bills in _bills(birds).items()}


def bill_correlations(birds: pd.DataFrame) -> dict[str, float]:
    return {name: np.corrcoef(bills)[0, 1] for name, bills in _bills(birds).items()}


def covariances_over_variances(birds: pd.DataFrame) -> dict[str, float]:
    """Wrong with gaps, since pandas skips other birds for each of the two."""
    groups = birds.groupby("species")[BILL]
    return groups.apply(lambda bills: bills.cov().iloc[0, 1] / bills.iloc[:, 0].var()).to_dict()
