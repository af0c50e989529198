import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_wheel_holds_every_file_and_answers_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = set(wheel.namelist())
    files = [path for path in (ROOT / "src").rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    assert {path.relative_to(ROOT / "src").as_posix() for path in files} <= packed
    weights = {"read.onnx", "encode.onnx", "decode.onnx", "models.json"}
    assert {f"answerpath/planner/network/weights/{name}" for name in weights} <= packed

    (tmp_path / "owners.csv").write_text("subject,relation,object\nZeno Ltd,owns,Arbo Ltd\n")
    (tmp_path / "towns.csv").write_text("town,sales\nOrm,5\nPell,7\n")
    script = (
        "import answerpath; from answerpath.interfaces.cli.main import main; print(answerpath.__file__); "
        "main(['ask', '--json', '--from', 'owners.csv', 'Who owns Arbo Ltd?']); "
        "main(['ask', '--json', '--min-confidence', '0', '--from', 'towns.csv', 'How many towns are there?'])"
    )
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True)
    location, answer, of_table = done.stdout.decode().splitlines()
    assert Path(location).is_relative_to(tmp_path)
    assert json.loads(answer)["answers"] == ["Zeno Ltd"]
    assert json.loads(of_table)["status"] == "answered"
