"""The suite's 17 data sets, in the paper's order."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from medtasks.data.source import Item

from . import sources
from .readers.choices import MedQa, Referral, read_medmcqa, read_mmlu, read_pharmacology
from .readers.common import read_items
from .readers.documents import Discharge, Stay, read_records
from .readers.iob import read_iob, read_iob_as_lists
from .readers.labelled import (
    CancerAbstract,
    DrugInteraction,
    DrugPair,
    Treatment,
    read_gad,
    read_pubmedqa,
)
from .readers.radiology import read_iu_xray, read_mimic_cxr
from .sources import ClinicSource

SLICE = "the 213-item pharmacology slice"
# Each scenario's tasks, and each task's data sets.
SCENARIOS = {
    "reasoning": {
        "question answering": ("medqa", "medmcqa", "mmlu_medicine", "pubmedqa"),
        "referral QA": ("referral_qa",),
        "treatment recommendation": ("treatment_recommendation",),
    },
    "generation": {
        "radiology report summarization": ("mimic_cxr", "iu_xray"),
        "hospitalization summarization": ("hospitalization_summarization",),
        "patient education": ("patient_education",),
    },
    "understanding": {
        "named entity recognition": ("bc5_disease", "ncbi_disease"),
        "relation extraction": ("ddi", "gad"),
        "document classification": ("hoc",),
        "pharmacology QA": ("pharmacology_qa",),
        "drug interaction": ("drug_interaction",),
    },
}


@dataclass(frozen=True)
class DataSet:
    name: str
    kind: str  # how a reply is scored: a key of `hooks._BY_KIND`
    source: ClinicSource
    read: Callable[[Path], list[Item]]
    examples: ClinicSource | None = None  # without one, other test items are the demonstrations
    split: str = ""  # where it is our choice
    file_format: str = ""  # the same


_ALL = (
    DataSet("medqa", "letter", sources.MEDQA, partial(read_items, MedQa), sources.MEDQA_DEV),
    DataSet(
        "medmcqa",
        "letter",
        sources.MEDMCQA,
        read_medmcqa,
        sources.MEDMCQA_TRAIN,
        split="medtasks' own: validation, as the test split has no keys",
    ),
    DataSet("mmlu_medicine", "letter", sources.MMLU, read_mmlu, sources.MMLU_DEV),
    DataSet("pubmedqa", "yes_no_maybe", sources.PUBMEDQA, read_pubmedqa, sources.PUBMEDQA),
    DataSet(
        "referral_qa",
        "letter",
        sources.REFERRAL_QA,
        partial(read_items, Referral),
        file_format="medtasks' own, as the authors withdrew their file",
    ),
    DataSet("treatment_recommendation", "drugs", sources.TREATMENT, partial(read_items, Treatment)),
    DataSet("mimic_cxr", "impression", sources.MIMIC_CXR, read_mimic_cxr),
    DataSet("iu_xray", "impression", sources.IU_XRAY, read_iu_xray),
    DataSet(
        "hospitalization_summarization",
        "summary",
        sources.HOSPITALIZATION,
        partial(read_records, Stay),
    ),
    DataSet(
        "patient_education", "summary", sources.PATIENT_EDUCATION, partial(read_records, Discharge)
    ),
    DataSet("bc5_disease", "listed_entities", sources.BC5, read_iob_as_lists, sources.BC5_TRAIN),
    DataSet("ncbi_disease", "tagged_entities", sources.NCBI, read_iob, sources.NCBI_TRAIN),
    DataSet("ddi", "relation", sources.DDI, partial(read_items, DrugPair), sources.DDI_DEV),
    DataSet(
        "gad",
        "association",
        sources.GAD,
        read_gad,
        sources.GAD_TRAIN,
        split="medtasks' own: the first of BioBERT's ten folds",
    ),
    DataSet(
        "hoc", "hallmarks", sources.HOC, partial(read_items, CancerAbstract), sources.HOC_TRAIN
    ),
    DataSet("pharmacology_qa", "step_by_step", sources.PHARMACOLOGY_QA, read_pharmacology),
    DataSet(
        "drug_interaction", "yes_no", sources.DRUG_INTERACTION, partial(read_items, DrugInteraction)
    ),
)
DATA_SETS = {data_set.name: data_set for data_set in _ALL}
