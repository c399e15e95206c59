"""Check a base installation: the headline tasks run on an API model, from the package alone.

With `--dicom`, MEDSYN also runs on the sample of a hospital's export.
"""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[1]
HOSPITAL_IMAGES = 9  # 4 of the first case's 12, and all 5 of the others


class ChatApi(BaseHTTPRequestHandler):
    """Always answers A, and counts the images that it is sent."""

    images = 0

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["Content-Length"]))
        ChatApi.images += request.count(b";base64,")
        choice = {"index": 0, "message": {"content": "A"}, "finish_reason": "stop"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice]}).encode())

    def log_message(self, *_: Any) -> None:
        pass


def output_of(*command: str, **variables: str) -> str:
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    require(done.returncode == 0, f"{' '.join(command)} failed:\n{done.stderr[-4000:]}")
    return done.stdout.strip()


def require(condition: object, otherwise: str) -> None:
    if not condition:
        sys.exit(f"error: {otherwise}")


def files_below(folder: Path) -> set[Path]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in files if "__pycache__" not in path.parts}


def run(names: str, tasks: str, sample: str, output: str) -> dict[str, Any]:
    with ThreadingHTTPServer(("127.0.0.1", 0), ChatApi) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1/chat/completions"
        output_of(
            *("lm_eval", "--tasks", names, "--include_path", tasks),
            *("--model", "local-chat-completions", "--model_args", f"model=m,base_url={url}"),
            *("--apply_chat_template", "--log_samples", "--output_path", output),
            MEDTASKS_DATA=sample,
        )
        server.shutdown()
    (results,) = Path(output).rglob("results_*.json")
    return dict(json.loads(results.read_bytes())["results"])


def check_own_cases(tasks: str, root: str) -> None:
    ChatApi.images = 0
    with tempfile.TemporaryDirectory() as output:
        run("medsyn_ja_fdx", tasks, root, output)
        output_of("medtasks", "report", output, "-o", str(Path(output, "report.html")))
    require(ChatApi.images == HOSPITAL_IMAGES, f"{ChatApi.images} DICOM images were sent")
    print(f"  MEDSYN ran on {HOSPITAL_IMAGES} DICOM images, and has a report.")


def main() -> None:
    require(importlib.util.find_spec("torch") is None, "the base installation has torch")
    tasks, sample = output_of("medtasks", "path"), output_of("medtasks", "path", "--sample")
    for installed in map(Path, (tasks, sample)):
        require(installed.is_relative_to(Path(sys.prefix).resolve()), f"{installed} is elsewhere")
        lacking = files_below(CHECKOUT / installed.name) - files_below(installed)
        require(not lacking, f"{installed} lacks {sorted(map(str, lacking))}")
    output_of("medtasks", "data", "check", "--data-dir", sample)

    with tempfile.TemporaryDirectory() as output:
        results = run("asclepius,jmedbench_ner", tasks, sample, output)
        rescored = json.loads(output_of("medtasks", "score", output, "--json"))["results"]
    rows = json.loads(Path(sample, "asclepius", "Asclepius_bench.json").read_bytes())
    images = sum(bool(row[key]) for row in rows for key in ("image_id", "image_id2"))
    require(ChatApi.images == images, f"{ChatApi.images} images were sent, not {images}")
    for task, metric in (("asclepius", "acc,none"), ("jmedbench_ner", "f1,none")):
        require(results[task][metric] == rescored[task][metric], f"{task} scores differently")
    print(f"  {len(results)} tasks and groups ran without torch, with all {images} images.")
    if "--dicom" in sys.argv:
        check_own_cases(tasks, str(Path(sample, "hospital")))


if __name__ == "__main__":
    main()
