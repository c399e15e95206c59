"""The scorecard, each paper's own tables and the controls, from the finished runs of one model."""

from collections.abc import Sequence

from medtasks.analysis.controls import control_tables
from medtasks.analysis.scorecard import scorecard
from medtasks.errors import MedtasksError
from medtasks.facets import facet_tables
from medtasks.log import logger
from medtasks.runs.model_runs import ModelRuns, Section
from medtasks.summaries import Table, as_published
from medtasks.task_spec import optional_hook


def summarise(model: ModelRuns) -> list[Table]:
    """A folder's runs are taken together, so templates and shots may be run one at a time."""
    return [scorecard(model), *detailed_tables(model.sections())]


def detailed_tables(sections: Sequence[Section]) -> list[Table]:
    tables: list[Table] = []
    for section, controls in zip(sections, control_tables(sections), strict=True):
        try:
            tables += papers_tables(section)
        except MedtasksError as error:  # such as samples that one benchmark needs and others do not
            logger.warning(f"The tables of {section.folder.name} are left out: {error}")
        tables += controls
    return tables


def papers_tables(section: Section) -> list[Table]:
    plain = as_published([task for task in section.tasks if task.items])
    tables = optional_hook(section.folder, "summary", "tables", facet_tables)
    return list(tables(plain, section.setting)) if plain else []
