import json
import re
import subprocess
import sys

from medtasks.harness.catalogue import Catalogue
from tests.support.harness import SAMPLE
from tests.support.shared import REPOSITORY, shared, write_jsonl


def test_path(medtasks):
    assert medtasks("path") == (0, f"{REPOSITORY / 'tasks'}\n", "")
    assert medtasks("path", "--sample") == (0, f"{REPOSITORY / 'sample'}\n", "")


def test_list_shows_needs_and_data(medtasks, data):
    (data / "asclepius" / "images" / "vital_signs.png").unlink()
    (data / "jmedbench" / "nrner" / "test.jsonl").unlink()
    (data / "jmedbench" / "bc2gm_jp" / "test.jsonl").write_text("{")
    listed = json.loads(medtasks("list", "--json", "--data-dir", data)[1])
    states = {entry["name"]: (entry["needs"], entry["data"]) for entry in listed}
    assert states["asclepius"] == (["images"], "images missing")
    assert states["asclepius_mc"] == (["images"], "sample")
    assert states["asclepius_blind"] == ([], "sample")
    assert states["jmedbench_crade"] == (["log-likelihood"], "sample")
    assert states["jmedbench_crade_gen"] == ([], "sample")
    assert states["mediconfusion_all"] == (["images", "judge", "log-likelihood"], "sample")
    assert states["jmedbench_ner"] == ([], "missing")
    assert states["jmedbench_bc2gm_jp"] == ([], "invalid")
    assert {entry["name"]: entry["kind"] for entry in listed} == {
        name: kind for kind in ("task", "tag", "group") for name in getattr(Catalogue(), f"{kind}s")
    }


def names_in(table):
    return [line.split()[0] for line in table.split("\n\n")[0].splitlines()[2:]]


def test_list_opens_with_a_dozen_names_and_their_sizes(medtasks):
    status, output, _ = medtasks("list")
    assert (status, len(names_in(output))) == (0, 12)
    assert re.search(r"^asclepius +3,232 +images +missing +Questions on", output, re.MULTILINE)
    assert re.search(r"^medsyn_medthinkvqa +720 ", output, re.MULTILINE)
    assert re.search(r"^medsyn +- ", output, re.MULTILINE)
    assert set(names_in(medtasks("list", "--all")[1])) >= {*Catalogue().tasks, *names_in(output)}


def test_list_takes_a_text_or_a_pattern(medtasks, data):
    (data / "jmedbench" / "nrner" / "test.jsonl").write_text("{")
    output = medtasks("list", "Asclepius_MC", "--data-dir", data)[1]
    assert {name[:12] for name in names_in(output)} == {"asclepius_mc"}
    assert re.search(r"^asclepius_mc_blind +1,175 +- +sample +task$", output, re.MULTILINE)
    output = medtasks("list", "*_nrner", "--data-dir", data)[1]
    assert re.search(r"^jmedbench_nrner +90 +- +here +task\n\n", output, re.MULTILINE)
    (entry,) = json.loads(medtasks("list", "*_nrner", "--json", "--data-dir", data)[1])
    assert (entry["data"], entry["items"]) == ("invalid", 90)
    status, _, errors = medtasks("list", "asclepios")
    assert (status, "Did you mean asclepius?" in errors) == (2, True)


def test_list_imports_nothing_slow():
    program = (
        "import sys; from medtasks.cli.main import main; main(['list', '--all']); "
        "sys.exit(' '.join({'lm_eval', 'torch', 'datasets', 'scipy'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_sample_passes_the_check(medtasks):
    status, output, errors = medtasks("data", "check", "--data-dir", SAMPLE)
    assert (status, errors) == (0, "")
    assert "sample, not the benchmark" in output


def test_the_real_unanswerable_items_are_warnings_and_absent_images_an_error(medtasks):
    status, output, errors = medtasks("data", "check", "--json", "--data-dir", shared())
    found = json.loads(output)
    warned = re.findall(r"item (\d+):", " ".join(found["asclepius"]["warnings"]))
    assert warned == ["1559", "2055", "2464"]
    assert (status, len(found["asclepius"]["errors"]), found["jmedbench"]["errors"]) == (2, 1, [])
    assert "2,798 of the 2,798 images" in errors


def test_every_fault_is_reported_in_one_go(medtasks, data):
    good = {"text": "t", "labels": [], "entity_type": "疾患"}
    rows = [good, good | {"labels": "x"}, good | {"entity_type": ""}]
    train = write_jsonl(data / "jmedbench" / "nrner" / "train.jsonl", rows)
    for name in ("bone_whole.png", "chest_opacities.jpg"):
        image = data / "asclepius" / "images" / name
        image.write_bytes(image.read_bytes()[:400])

    status, output, errors = medtasks("data", "check", "--data-dir", data)
    assert (status, errors.count("\n")) == (2, 1)
    assert output.count("the image is truncated") == 2
    assert f"{train}, line 2, field 'labels': must be a list" in output
    assert f"{train}, line 3, field 'entity_type': is empty" in output


def test_an_absent_benchmark_is_an_error_only_if_asked_for_or_all_are(medtasks, data):
    (data / "asclepius").rename(data / "elsewhere")
    assert medtasks("data", "check", "--data-dir", data)[0] == 0
    assert medtasks("data", "check", "asclepius", "--data-dir", data)[0] == 2
    assert medtasks("data", "check")[0] == 2
    assert "Name one of asclepius, " in medtasks("data", "check", "nope")[2]


def test_an_absent_data_set_is_a_warning_but_half_of_one_is_an_error(medtasks, data):
    (data / "jmedbench" / "crade" / "test.jsonl").unlink()
    assert medtasks("data", "check", "--data-dir", data)[0] == 2
    (data / "jmedbench" / "crade" / "train.jsonl").unlink()
    status, output, _ = medtasks("data", "check", "--data-dir", data)
    assert status == 0
    assert "warning: crade is not in" in output
