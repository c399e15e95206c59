"""ClinicBench: which rules apply to which data set."""

from .answers.common import ClinicHooks
from .answers.lists import Drugs, Hallmarks, ListedEntities, TaggedEntities
from .answers.pharmacology import OpenCompass, Pharmacology
from .answers.rouge import Impression, Summary
from .answers.single import Association, Letter, Relation, YesNo, YesNoMaybe
from .sets import DATA_SETS

_BY_KIND: dict[str, type[ClinicHooks]] = {
    "letter": Letter,
    "step_by_step": Pharmacology,
    "yes_no": YesNo,
    "yes_no_maybe": YesNoMaybe,
    "association": Association,
    "relation": Relation,
    "drugs": Drugs,
    "listed_entities": ListedEntities,
    "tagged_entities": TaggedEntities,
    "hallmarks": Hallmarks,
    "summary": Summary,
    "impression": Impression,
}


def hooks_for(dataset_name: str, judged: bool = False) -> ClinicHooks:
    data_set = DATA_SETS[dataset_name]
    return OpenCompass(data_set) if judged else _BY_KIND[data_set.kind](data_set)
