import lzma
import sqlite3
from contextlib import closing

from tests.harness.corpora import ROOT, subject_documents
from tests.harness.service import Service

QUICK = {"k": 3, "algorithm": "mixture", "encoder": "none"}
PATHS = "/corpora", "/jobs", "/models", "/clusters", "/documents", "/similar/d1", "/trends", "/diff"


def answers(service):
    return [service.get(path) for path in PATHS], service.post("/predict", {"texts": ["comet orbit"]})


def test_a_backup_of_a_running_service_restores_into_the_other_kind_of_database(service, postgres, tmp_path):
    documents = [
        each | {"time": "2026-01-05T10:00:00+02:00", "metadata": {"é": None}} for each in subject_documents(30)
    ]
    corpus = service.train(documents, **QUICK)["corpus_id"]
    service.add(corpus, ["oven flour"])
    service.post("/edits/move", {"cluster": 0, "document_ids": ["d0", "d1"]})
    file = tmp_path / "shoal.backup"
    assert service.run("backup", file).returncode == 0
    assert (list(tmp_path.iterdir()), file.stat().st_mode & 0o077) == ([file], 0)
    assert "exists" in service.run("backup", file).stderr
    assert "has corpora" in service.run("restore", file).stderr

    settings = {} if "database_url" in service.settings else {"database_url": postgres.new_database()}
    restored = Service(tmp_path, **settings)
    (tmp_path / "other").write_text("no database")
    assert "Traceback" not in (refusal := restored.run("restore", tmp_path / "other")).stderr
    assert (refusal.returncode, restored.run("restore", file).returncode) == (1, 0)
    with restored:
        assert answers(restored) == answers(service)
        restored.add(corpus, ["comet"])
        restored.post("/edits/rename", {"cluster": 0, "name": "goes on"})


def test_a_backup_before_an_upgrade_leaves_the_older_database_as_it_is(tmp_path):
    (tmp_path / "data").mkdir()
    stored, file = tmp_path / "data/shoal.db", tmp_path / "before"
    stored.write_bytes(lzma.decompress((ROOT / "tests/migrations/released/0.1.0.db.xz").read_bytes()))
    assert Service(tmp_path).run("backup", file).returncode == 0
    assert "another release" in Service(tmp_path).run("keys", "list").stderr
    for database in stored, file:
        with closing(sqlite3.connect(database)) as connection:
            assert connection.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]
    assert Service(tmp_path, data_dir=tmp_path / "new").run("restore", file).returncode == 0
