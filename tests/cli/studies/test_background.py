"""Any command can run as a screen's background job, and then speaks the job protocol."""

import json
import subprocess

TALKER = """while read -r line; do
    echo '{"warning": "no GPU"}'; echo '{"progress": {"note": "loss 0.31"}}'
    while [ ! -e go ]; do sleep 0.01; done
    echo '{"spans": []}'
done"""


def test_a_command_sends_its_progress_and_warnings_and_then_its_output(assay):
    study = assay.study([{"source": "A.", "output": "B."}])
    process = assay.start(
        "--background", "score", study, f"exec:{TALKER}", "--as", "m", stdout=subprocess.PIPE
    )
    lines = []
    with process:
        for line in process.stdout:
            lines.append(json.loads(line))
            if "note" in lines[-1].get("progress", {}):
                (assay.folder / "go").touch()
    assert process.returncode == 0
    assert {"warning": "no GPU"} in lines
    noted = {"what": f"Scoring with exec:{TALKER}", "done": 0, "total": 1, "note": "loss 0.31"}
    assert {"progress": noted} in lines
    assert lines[-1]["output"].startswith("m: 1 item scored")


def test_a_failure_is_the_reply(assay):
    reply = json.loads(assay.run("--background", "score", "none.assay", "lexical", status=1).stdout)
    assert list(reply) == ["error"]
    assert "none.assay" in reply["error"]
