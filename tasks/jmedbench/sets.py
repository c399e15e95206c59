"""JMedBench's data sets, by their config names on Hugging Face."""

from pathlib import Path
from typing import Literal, NamedTuple

from medtasks.data.source import Source

FAMILIES = ("mcqa", "ner", "mt", "dc", "sts")
TEMPLATES = ("standard", "minimal", "english_centric", "instructed")


class DataSet(NamedTuple):
    name: str
    family: str
    own_layout: str | None = None
    own_folder: str | None = None
    borrowed_train: str | None = None
    max_shots: int | None = None

    @property
    def layout(self) -> str:
        """Its key under `templates` in `prompts.json`."""
        return self.own_layout or self.family

    def source(self, split: Literal["train", "test"]) -> Source:
        name = f"{self.own_folder or self.name}/{split}.jsonl"
        borrowed = self.borrowed_train if split == "train" else None
        return Source.from_manifest(Path(__file__).parent, name, other_name=borrowed)


_ALL = (
    DataSet("igakuqa_sa_to", "mcqa", borrowed_train="igakuqa/train.jsonl"),
    DataSet("jmmlu_medical", "mcqa"),
    DataSet("medmcqa_jp", "mcqa"),
    DataSet("usmleqa_jp", "mcqa"),
    DataSet("medqa_jp", "mcqa"),
    DataSet("mmlu_medical_jp", "mcqa"),
    DataSet("pubmedqa_jp", "mcqa", own_layout="pubmedqa"),
    DataSet("mrner_disease", "ner", max_shots=1),
    DataSet("mrner_medicine", "ner", max_shots=1),
    DataSet("nrner", "ner", max_shots=1),
    DataSet("bc2gm_jp", "ner"),
    DataSet("bc5chem_jp", "ner"),
    DataSet("bc5disease_jp", "ner"),
    DataSet("jnlpba_jp", "ner"),
    DataSet("ncbi_disease_jp", "ner"),
    DataSet("ejmmt_en_ja", "mt", own_layout="mt_en_ja", own_folder="ejmmt"),
    DataSet("ejmmt_ja_en", "mt", own_layout="mt_ja_en", own_folder="ejmmt"),
    DataSet("crade", "dc"),
    DataSet("rrtnm", "dc"),
    DataSet("smdis", "dc"),
    DataSet("jcsts", "sts"),
)
DATA_SETS = {data_set.name: data_set for data_set in _ALL}


def members(family: str) -> list[DataSet]:
    return [data_set for data_set in _ALL if data_set.family == family]
