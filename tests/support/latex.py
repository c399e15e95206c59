"""pdflatex, as the system has it."""

import re
import shutil
import subprocess

from tests.support.shared import stop_for_lack_of


def misfits(folder, tables):
    """What pdflatex finds too wide or too high for an `article`. It must compile."""
    if not shutil.which("pdflatex"):
        stop_for_lack_of("pdflatex")
    body = "\n\\clearpage\n".join(tables)
    (folder / "paper.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}", encoding="utf-8"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    return re.findall(r".*(?:Overfull|too large).*", done.stdout)
