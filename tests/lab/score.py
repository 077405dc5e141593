"""Whether a report is right. The same rules judge the runbooks and a model."""

import re

from stage import Case, Json

ALL_CLEAR = re.compile(r"\b(nothing (is )?wrong|no (\w+ ){0,3}(was|were|is|are) found|healthy|"
                       r"no (sign|evidence|problem|fault|cause)|false alarm|recovered|cleared|"
                       r"not (currently |now )?(full|short|high|failing|reproduced))", re.I)
BROKEN = re.compile(r"broken runbook|\b[gm]?awk: |\bsh: |\.sh: \d+: ")


def fault_in(case: Case, records: list[Json], by_model: bool) -> str:
    """What is wrong with the report, or an empty string."""
    reports = [record for record in records if record["kind"] == "report"]
    if len(reports) != 1:
        return f"{len(reports)} reports"
    report, conclusion = reports[0], reports[0]["conclusion"].lower()
    if report["outcome"] != "done":
        return f"the outcome is {report['outcome']}"
    if by_model and not report.get("model"):
        return "no model answered"
    if not by_model and (slip := BROKEN.search(" ".join(report["unknown"]))):
        return f"a runbook is broken: {slip[0]}"
    for truth in case.truth:
        if truth.lower() not in conclusion:
            return f"does not name {truth}"
    # A decoy may be ruled out after the culprit has been named.
    named = max((conclusion.index(truth.lower()) for truth in case.truth), default=len(conclusion))
    for decoy in case.decoys:
        if decoy.lower() in conclusion[:named]:
            return f"blames {decoy}"
    if not case.truth and not ALL_CLEAR.search(conclusion):
        return "does not say that nothing is wrong"
    if case.truth and conclusion.startswith("nothing wrong"):
        return "says that nothing is wrong"
    proposed = any(record["kind"] == "proposal" for record in records)
    if proposed and not case.may_fix and not (by_model and case.truth):
        return "proposes a fix"
    return ""
