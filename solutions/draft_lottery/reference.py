import numpy as np


def p_value(counted: np.ndarray) -> float:
    """`counted` says of each shuffle whether it counts."""
    return (int(counted.sum()) + 1) / (len(counted) + 1)
