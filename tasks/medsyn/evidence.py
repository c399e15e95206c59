"""The types of evidence, and the names by which a case may give them."""

import re
import unicodedata
from typing import NamedTuple


class Kind(NamedTuple):
    en: str  # its heading in a prompt
    zh: str
    ja: str
    aliases: str = ""  # separated by commas
    modalities: str = ""  # DICOM's codes


TYPES = {
    "history": Kind(
        "History", "病史", "病歴", "clinical history, medical history, patient history, 現病歴"
    ),
    "examination": Kind(
        "Physical examination", "体格检查", "身体所見", "exam, physical exam, 查体, 身体診察"
    ),
    "laboratory": Kind(
        "Laboratory results", "实验室检查", "検査結果", "lab, labs, lab results, 化验, 血液検査"
    ),
    "ct": Kind("CT", "CT", "CT", "ct scan, computed tomography", "CT"),
    "mri": Kind("MRI", "磁共振成像", "MRI", "mr, magnetic resonance imaging, 磁共振", "MR"),
    "xray": Kind(
        "X-ray",
        "X线",
        "X線",
        "radiograph, radiography, X光, 単純X線, レントゲン, XP",
        "CR DX IO MG PX RF RG XA",
    ),
    "microscopy": Kind(
        "Microscopy",
        "显微镜检查",
        "顕微鏡検査",
        "pathology, histology, histopathology, 病理",
        "GM SM",
    ),
    "photography": Kind(
        "Clinical photography",
        "临床照片",
        "臨床写真",
        "photo, clinical photo, photograph, 写真",
        "DMS OP XC",
    ),
    "electrophysiology": Kind(
        "Electrophysiology",
        "电生理检查",
        "電気生理検査",
        "ecg, ekg, eeg, emg, 心电图, 心電図, 脳波, 筋電図",
        "ECG EEG EMG EPS",
    ),
    # The paper has none of these, but other collections do.
    "ultrasound": Kind(
        "Ultrasound", "超声", "超音波検査", "echocardiography, 超音波, エコー", "IVUS US"
    ),
    "nuclear_medicine": Kind(
        "Nuclear medicine", "核医学", "核医学検査", "pet, scintigraphy, シンチグラフィ", "NM PT"
    ),
    "endoscopy": Kind("Endoscopy", "内镜", "内視鏡検査", "内視鏡", "ES"),
    "other": Kind("Other evidence", "其他资料", "その他の資料", "その他"),
}
TEXTUAL = ("history", "examination")
VISUAL = tuple(name for name in TYPES if name not in TEXTUAL)
IN_HEADLINE_NMSE = ("laboratory", "ct", "mri", "xray", "microscopy", "photography")


def spelling_key(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).casefold()


_BY_SPELLING = {
    spelling_key(spelling): name
    for name, kind in TYPES.items()
    for spelling in (name, kind.en, kind.zh, kind.ja, *kind.aliases.split(","))
    if spelling
}


def type_named(name: str) -> str:
    if spelling_key(name) not in _BY_SPELLING:
        raise ValueError(f"{name!r} is none of {', '.join(TYPES)}")
    return _BY_SPELLING[spelling_key(name)]


def type_of_modality(code: str) -> str:
    return next((name for name, kind in TYPES.items() if code in kind.modalities.split()), "other")
