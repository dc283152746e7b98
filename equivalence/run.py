"""What the stages of one comparison share."""

from dataclasses import dataclass

from oilproof.attacks.progress import Progress
from oilproof.equivalence.findings import Failure
from oilproof.equivalence.report import Report, Stage
from oilproof.vectors.runner import Runner

_MOST_HANGS = 3


class GiveUp(BaseException):
    """Going on would cost a timeout for each test. Hypothesis would shrink an `Exception`."""


@dataclass
class Run:
    runner: Runner
    report: Report
    progress: Progress
    hangs: int = 0

    def fail(self, stage: Stage, failure: Failure) -> None:
        stage.failed += 1
        self.report.add(failure)
        self.waited(failure)

    def waited(self, failure: Failure) -> None:
        self.hangs += failure.outcome == "hung"
        if self.hangs >= _MOST_HANGS:
            raise GiveUp
