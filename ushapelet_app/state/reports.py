"""Something that is worked out only when it is asked for."""

from functools import partial

import param

from ushapelet_app.state.jobs import Job, Work


class Report(param.Parameterized):
    value = param.Parameter(doc="The newest snapshot; None until there is one")

    def __init__(self) -> None:
        super().__init__()
        self.job = Job()

    @property
    def causes(self) -> tuple[param.Parameter, ...]:
        return self.param.value, self.job.param.status

    def ask(self, work: Work) -> None:
        """Start `work`, unless it has been asked for since the last `clear`."""
        if self.job.status == "idle":
            self.job.start(work, partial(setattr, self, "value"))

    def clear(self) -> None:
        self.job.reset()
        self.value = None
