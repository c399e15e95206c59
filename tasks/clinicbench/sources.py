"""Where each data set's files come from, and the names under which a copy is found."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from medtasks.base.record import DataStatus
from medtasks.data.folder import DataFolder, file_checksum
from medtasks.data.source import Item, Source
from medtasks.errors import MissingDataError
from medtasks.paths import sample_path

BENCHMARK = "clinicbench"


@dataclass(frozen=True)
class ClinicSource(Source):
    """Most of these sets are published in several layouts, each under names of its own."""

    other_names: tuple[str, ...] = ()  # tried in turn after `name`
    companion: "ClinicSource | None" = None  # a second file that shapes the items

    def find(self, folder: DataFolder) -> Path | None:
        return next(filter(None, map(folder.find_table, (self.name, *self.other_names))), None)

    def locate(self, folder: DataFolder) -> Path:
        if self.companion:
            self.companion.locate(folder)
        try:
            return self.find(folder) or super().locate(folder)
        except MissingDataError as error:
            advice = (
                "It is credentialed data, which is never downloaded. Without it, run "
                "clinicbench_open: the 13 data sets of the suite that anyone can download."
                if self.credentialed
                else "It is public, and part of clinicbench_open."
            )
            raise MissingDataError(f"{error} {advice}") from None

    def checksum(self, path: Path, rows: Sequence[Item]) -> str:
        """Where `path` alone does not fix the items, they are hashed with it."""
        if not (self.companion or is_index(path)):
            return file_checksum(path)
        return hashlib.sha256(json.dumps([file_checksum(path), rows]).encode()).hexdigest()

    def status(self, folder: DataFolder, path: Path, checksum: str, rows: int) -> DataStatus:
        checksum = file_checksum(path)  # the known ones are of single files
        sample = self.find(DataFolder(sample_path(), BENCHMARK))
        if sample and checksum == file_checksum(sample):
            return "sample"
        other = self.companion
        if other and file_checksum(other.locate(folder)) not in other.checksums:
            checksum = ""  # the known file alone proves nothing
        return super().status(folder, path, checksum, rows)


def is_index(path: Path) -> bool:
    """Whether the file only leads to radiology reports, each in a file of its own."""
    return path.suffix.lower() == ".xml" or path.name.lower().startswith("mimic-cxr-2.0.0-split.")


def folder_of(path: Path) -> DataFolder:
    """The benchmark's data folder, for a file that was found in it."""
    home = next((parent for parent in path.parents if parent.name == BENCHMARK), path.parent)
    return DataFolder(home.parent, home.name)


def _public(name: str, *others: str, companion: ClinicSource | None = None) -> ClinicSource:
    folder = Path(__file__).parent
    return ClinicSource.from_manifest(folder, name, other_names=others, companion=companion)


def _credentialed(name: str, origin: str, *others: str) -> ClinicSource:
    """Their sizes are unconfirmed, so no copy is known to be the benchmark."""
    return ClinicSource(name, origin, rows=None, credentialed=True, other_names=others)


MEDQA = _public("[QA]MedQA/datasets/full_set/test.tsv", "US/test.jsonl", "medqa_us_5opt_test.jsonl")
MEDQA_DEV = _public("[QA]MedQA/datasets/full_set/dev.tsv", "US/dev.jsonl")
MEDMCQA = _public(
    "medmcqa/data/validation-00000-of-00001.parquet",
    "medmcqa/dev.json",
    "medmcqa/data/dev.json",
    "medmcqa_dev.jsonl",
)
MEDMCQA_TRAIN = _public(
    "medmcqa/data/train-00000-of-00001.parquet", "medmcqa/train.json", "medmcqa/data/train.json"
)
MMLU = _public(
    "professional_medicine/test-00000-of-00001.parquet",
    "professional_medicine_test.csv",
    "mmlu_professional_medicine_test.csv",
)
MMLU_DEV = _public(
    "professional_medicine/dev-00000-of-00001.parquet", "professional_medicine_dev.csv"
)
PUBMEDQA_TEST_IDS = _public("test_ground_truth.json", "pubmedqa_test_ground_truth.json")
PUBMEDQA = _public("ori_pqal.json", "pubmedqa_pqal_test.json", companion=PUBMEDQA_TEST_IDS)
REFERRAL_QA = _credentialed(
    "Referral-QA.xlsx",
    "your own MIMIC-IV letters, in the format of tasks/clinicbench/README.md (the authors "
    "withdrew theirs),",
)
TREATMENT = _public("Treatment-Recommendation.csv")
MIMIC_CXR = _credentialed(
    "mimic-cxr-2.0.0-split.csv",
    "https://physionet.org/content/mimic-cxr-jpg/, with the reports of "
    "https://physionet.org/content/mimic-cxr/,",
    "mimic-cxr-2.0.0-split.csv.gz",
    "mimic-cxr.json",
)
IU_XRAY = _public(
    "iu-xray.json",
    "iu_xray_test.json",
    "ecgen-radiology/1.xml",  # stands for Open-i's folder of reports
)
HOSPITALIZATION = _credentialed(
    "Hospitalization-Summarization.json",
    "the authors, once https://physionet.org/content/mimic-iv-note/ has granted you access,",
)
PATIENT_EDUCATION = _credentialed(
    "Patient-Education.csv",
    "the authors, once https://physionet.org/content/mimiciii/ has granted you access,",
)
BC5 = _public("BC5CDR-disease-IOB/test.tsv", "bc5cdr_disease_test.tsv")
BC5_TRAIN = _public("BC5CDR-disease-IOB/train.tsv")
NCBI = _public("NCBI-disease-IOB/test.tsv", "ncbi_disease_test.tsv")
NCBI_TRAIN = _public("NCBI-disease-IOB/train.tsv")
DDI = _public("[RE]DDI/datasets/full_set/test.tsv", "DDI/test.tsv", "ddi_test.tsv")
DDI_DEV = _public("[RE]DDI/datasets/full_set/dev.tsv", "DDI/dev.tsv")
GAD = _public("GAD/1/test.tsv", "gad_fold1_test.tsv")
GAD_TRAIN = _public("GAD/1/train.tsv")
HOC = _public("[MLC]Hoc/datasets/full_set/test.tsv", "hoc_test.tsv")
HOC_TRAIN = _public("[MLC]Hoc/datasets/full_set/train.tsv")
PHARMACOLOGY_QA = _public(
    "Pharmacology-QA.xlsx",
    "Pharmacology-QA/data/train-00000-of-00001.parquet",
    "Pharmacology-QA/train-00000-of-00001.parquet",
    "Pharmacology-QA/train.jsonl",
)
DRUG_INTERACTION = _public("Drug-Interaction-for-Emerging-Drugs.csv")
