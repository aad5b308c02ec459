def other_door(pick: int, opened: int) -> int:
    return 6 - pick - opened
