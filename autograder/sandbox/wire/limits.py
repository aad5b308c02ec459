"""What one submission may use. A master changes these under `limits:` in its config."""

from dataclasses import dataclass

MEGABYTE = 2**20
# A process may briefly hold this much more than its limit, so that what runs next has room.
MEMORY_HEADROOM = 1.25
# How many cores student code is told of. A pool with a worker for each of 64 would pass the limit
# on processes, so that the machine would decide the grade.
CORES = 4


@dataclass(frozen=True)
class Limits:
    """Seconds are CPU time plus time spent asleep; waiting for a busy CPU is free."""

    statement_seconds: float = 60
    call_seconds: float = 10
    question_seconds: float = 60
    notebook_seconds: float = 240
    memory_mb: float = 2048
    output_characters: int = 20_000
    plots: int = 30
    disk_mb: float = 200
    disk_files: int = 2_000
    processes: int = 64
    file_mb: float = 50
    cells: int = 2_000
    zip_files: int = 1_000
    zip_mb: float = 200
