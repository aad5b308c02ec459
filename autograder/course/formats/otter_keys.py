"""The keys of Otter Assign's config, so that a master that was written for it builds as it is."""

from typing import Any

from pydantic import Field, ValidationError

from autograder.course.formats.otter_config import OtterConfig
from autograder.course.listed_files import listed_files
from autograder.course.master_cells import MasterCell, error_at
from autograder.course.question import Seeding
from autograder.course.settings_cell import Settings, Text


class SeedSettings(Settings):
    variable: str = Field(pattern=r"^\w+$", description="`variable` must be a variable's name.")
    autograder_value: int = Field(ge=0, description="`autograder_value` must be a whole number.")
    student_value: int | None = Field(
        None, ge=0, description="`student_value` must be a whole number."
    )


class TestsSettings(Settings):
    ok_format: bool = Field(True, description="`ok_format` must be true or false.")
    # Where Otter would keep students' tests.
    files: Any = None
    url_prefix: Any = None


class OtterSettings(Settings):
    config_file: Text = Field("", description="`config_file` takes a path.")
    student_files: list[Text] = Field([], description="`student_files` takes a list.")
    autograder_files: list[Text] = Field([], description="`autograder_files` takes a list.")
    plugins: list[Any] = Field([], description="`plugins` takes a list.")
    seed: SeedSettings | None = Field(None, description="`seed` takes `key: value` lines.")
    tests: TestsSettings | None = Field(None, description="`tests` takes `key: value` lines.")
    generate: bool | dict[str, Any] | None = Field(
        None, description="`generate` takes true, false or `key: value` lines."
    )


def grading_settings(cell: MasterCell, settings: OtterSettings) -> dict[str, Any]:
    """The fields of a master that these keys give."""
    given = settings.generate if isinstance(settings.generate, dict) else {}
    try:
        config = OtterConfig.model_validate(
            given | ({"plugins": settings.plugins} if settings.plugins else {})
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise error_at(
            cell, f"`{first['loc'][0]}`: {first['msg']}.", str(first["loc"][0])
        ) from None
    if config.refusal:
        raise error_at(cell, f"this master {config.refusal}", "plugins")
    seeding = config.seeding
    if seed := settings.seed:
        seeding = Seeding(seed.autograder_value, seed.variable, seed.student_value)
    return {
        "scale": config.scale,
        "seeding": seeding,
        "grading_files": listed_files(cell, settings.autograder_files),
        "ok_format": settings.tests is None or settings.tests.ok_format,
    }
