"""Everything that one browser tab holds."""

from collections.abc import Callable

import param

from ushapelet_app.state.clusters import Clusters
from ushapelet_app.state.jobs import Job
from ushapelet_app.state.search import Search
from ushapelet_app.state.sources import Source
from ushapelet_app.state.uploads import Uploads


class Workspace(param.Parameterized):
    source: param.Parameter[Source] = param.Parameter()

    def __init__(self, source: Source) -> None:
        super().__init__(source=source)
        self.uploads = Uploads()
        self.loading = Job()
        self.search = Search(source.data)
        self.clusters = Clusters(source.data)
        self.analyses = [self.search, self.clusters]
        self.jobs = [self.loading, *(job for analysis in self.analyses for job in analysis.jobs)]

    def load(self, read: Callable[[], Source]) -> None:
        """Replace the data in the background. If `read` fails, data and results stay."""
        self.loading.call(read, self._replace)

    def poll(self) -> bool:
        """Take in what the jobs have to report, and say whether any is still running."""
        for job in self.jobs:
            job.poll()
        return any(job.status == "running" for job in self.jobs)

    def close(self) -> None:
        for job in self.jobs:
            with param.discard_events(job):  # there is no page left to tell
                job.reset()
        self.uploads.close()

    def _replace(self, source: Source) -> None:
        for analysis in self.analyses:
            analysis.reset(source.data)
        self.source = source
