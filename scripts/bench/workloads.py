"""Data roots for the benchmarks: real rows, drawn images, and copies for larger sizes."""

import io
import json
import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from medtasks import sample_path
from medtasks.data.folder import DataFolder
from medtasks.data.tables import read_table

Rows = list[dict[str, Any]]


def real_root() -> Path:
    return Path(os.environ.get("MEDTASKS_DATA") or sample_path().parents[1] / "shared" / "data")


def real_rows(benchmark: str, name: str) -> Rows:
    path = DataFolder(real_root(), benchmark).find_table(name)
    if path is None:
        sys.exit(f"{name} is missing. Set MEDTASKS_DATA to a data root that holds {benchmark}.")
    return [row.values for row in read_table(path, ())]


def write_rows(path: Path, rows: Rows, id_column: str = "", copies: float = 1) -> Rows:
    """A fraction of a copy takes evenly spaced rows."""
    rows = rows[:: round(1 / copies)] if copies < 1 else rows * int(copies)
    if id_column and copies > 1:
        rows = [row | {id_column: number} for number, row in enumerate(rows)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return rows


def write_images(folder: Path, names: Iterable[object], side: int, distinct: int = 16) -> None:
    """Grainy JPEGs. Beyond the first few they repeat their pixels, but no two files are equal."""
    chance, pictures = np.random.default_rng(0), []
    for _ in range(distinct):
        grain = Image.fromarray(chance.integers(0, 256, (side // 8, side // 8), dtype=np.uint8))
        file = io.BytesIO()
        grain.resize((side, side)).convert("RGB").save(file, "JPEG")
        pictures.append(file.getvalue())
    folder.mkdir(parents=True, exist_ok=True)
    for number, name in enumerate(dict.fromkeys(filter(None, names))):
        (folder / f"{name}.jpg").write_bytes(pictures[number % distinct] + b"%d" % number)


def asclepius(root: Path, copies: float, side: int) -> Path:
    name, folder = "Asclepius_bench.json", root / "asclepius"
    rows = write_rows(folder / name, real_rows("asclepius", name), "question_id", copies)
    write_images(folder, (row[key] for row in rows for key in ("image_id", "image_id2")), side)
    return root


def asclepius_with_real_images(root: Path) -> Path:
    """The few that the tests read, where those lie beside the data root; else the root's own."""
    name, images = "Asclepius_bench.json", real_root().parent / "real" / "asclepius" / "images"
    if not images.is_dir():
        return real_root()
    write_rows(root / "asclepius" / name, real_rows("asclepius", name))
    shutil.copytree(images, root / "asclepius" / "images")
    return root


def mediconfusion(root: Path, copies: float, side: int) -> Path:
    folder = root / "mediconfusion"
    rows = write_rows(folder / "dataset.json", real_rows(folder.name, "dataset.json"), "id", copies)
    names = [row[f"im_{number}_local"] for row in rows for number in (1, 2)]
    write_images(folder, names, side, distinct=len(set(names)))
    return root


def medsyn(root: Path, cases: int, side: int) -> Path:
    """The paper's average case, four visual types in eight images, with the sample's texts."""
    sample = [row.values for row in read_table(sample_path() / "medsyn" / "en.jsonl", ())]
    texts = [each["text"] for case in sample for each in case["evidence"] if "text" in each]
    types = ("laboratory", "xray", "ct", "microscopy")
    rows = [
        sample[number % len(sample)]
        | {
            "id": number,
            "evidence": [
                {"type": "history", "text": f"Case {number}. {' '.join(texts)}"},
                {"type": "examination", "text": " ".join(texts[1:9:2])},
                *(
                    {
                        "type": name,
                        "images": [f"{number}{name}{view}.jpg" for view in (1, 2)],
                        "expert_text": "A dense focus, with swelling around it.",
                    }
                    for name in types
                ),
            ],
        }
        for number in range(cases)
    ]
    write_rows(root / "medsyn" / "en.jsonl", rows)
    names = (f"{n}{name}{view}" for n in range(cases) for name in types for view in (1, 2))
    write_images(root / "medsyn", names, side, distinct=32)
    return root


def jmedbench(root: Path, copies: int) -> Path:
    for split in ("test", "train"):
        name = f"jmmlu_medical/{split}.jsonl"
        write_rows(root / "jmedbench" / name, real_rows("jmedbench", name), "sample_id", copies)
    return root


def clinicbench(root: Path, copies: int) -> Path:
    import pandas

    name = "Treatment-Recommendation.csv"
    table = pandas.read_csv(DataFolder(real_root(), "clinicbench").find(name), dtype=str)
    (root / "clinicbench").mkdir(parents=True)
    copied = pandas.concat([table] * copies).drop(columns="idx")
    copied.to_csv(root / "clinicbench" / name, index=False)
    return root
