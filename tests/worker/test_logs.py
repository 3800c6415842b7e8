import json
import subprocess
import sys

CODE = """
import logging
from worker.logs import log_as_json
log_as_json("info")
try:
    {}["zanzi" + "barish"]
except KeyError:
    logging.getLogger("worker.child").exception("It failed.", extra={"job_id": "job_1"})
"""


def test_an_exception_is_logged_without_what_it_quotes():
    written = subprocess.run([sys.executable, "-c", CODE], capture_output=True, text=True, check=True).stderr
    line = json.loads(written)
    assert (line["level"], line["job_id"], line["error"], len(line["traceback"])) == ("error", "job_1", "KeyError", 1)
    assert "zanzibarish" not in written
