import json
import subprocess
import sys

import pytest

from campaign.rehearsal import rehearse
from campaign.sabotage import BREAKS
from tests.support.requirements import ROOT


def campaign(*arguments):
    command = [sys.executable, "-m", "campaign", *arguments]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert result.stdout, result.stderr
    return result.returncode, json.loads(result.stdout)


@pytest.mark.timeout(900)
def test_the_promises_survive_a_short_campaign(database):
    kind = "postgres" if "://" in database else "sqlite"
    status, report = campaign("--database", kind, "--kills", "30")
    assert (status, report["violations"]) == (0, {})
    assert report["hosts restored from a backup"] == 1
    for figure in ("shares still authorised", "private notes", "edits of a history"):
        assert report[figure] > 0


@pytest.mark.timeout(900)
def test_a_campaign_fails_when_its_hosts_crash():
    status, report = campaign("--database", "sqlite", "--kills", "1", "--sabotage", "crash_hosts")
    assert (status, list(report["violations"])) == (1, ["crashed"])


def test_a_rehearsal_with_nothing_broken_has_no_violation():
    violations, checked = rehearse()
    assert violations == {}
    for figure in ("requests with several sessions", "receipts: failed", "receipts: cancelled"):
        assert checked[figure] > 0


@pytest.mark.parametrize("name", [name for name in BREAKS if name != "crash_hosts"])
def test_the_same_rehearsal_shows_each_broken_guarantee(monkeypatch, name):
    violation, *patch = BREAKS[name]
    monkeypatch.setattr(*patch)
    violations, _ = rehearse()
    assert violation in violations
