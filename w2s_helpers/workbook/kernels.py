"""Fresh kernels, each started while the one before it works, so that no notebook waits for Python's imports."""

import os
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import KernelManager

from ..machine.jobs import GC_THRESHOLD

_SLOW_IMPORTS = ["w2s_helpers.workbook.chapter", "w2s_helpers.explore", "w2s_helpers.tables", "nltk", "spacy"]
_ARGUMENTS = [
    "--log-level=CRITICAL",  # a kernel may log the signal that shuts it down as an error
    "--HistoryManager.hist_file=:memory:",
    *(f"--IPKernelApp.exec_lines=__import__({module!r});" for module in _SLOW_IMPORTS),
    "--IPKernelApp.exec_lines=__import__('gc').freeze()",  # or every collection would search all that was imported
    f"--IPKernelApp.exec_lines=__import__('gc').set_threshold({GC_THRESHOLD})",
]


class Kernel(KernelManager):
    """papermill leaves a kernel that it is given running and connected, so this one sees to both."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        super().__init__(kernel_name="python3", client_factory=AsyncKernelClient)
        self._clients: list[Any] = []
        self.start_kernel(extra_arguments=_ARGUMENTS, env=os.environ | dict(variables))

    @property
    def kernel_spec(self) -> KernelSpec:
        """Our own Python. The kernel that a user has registered as python3 may be any other."""
        return KernelSpec(
            argv=[sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"], language="python"
        )

    def client(self, **options: Any) -> Any:
        self._clients.append(super().client(**options))
        return self._clients[-1]

    def close(self, background: Executor) -> None:
        for client in self._clients:
            client.stop_channels()
        background.submit(self.shutdown_kernel, now=not self._clients)  # one that has had workers takes seconds


@contextmanager
def fresh_kernels(count: int, variables: Mapping[str, str]) -> Iterator[Iterator[Kernel]]:
    """The first starts at once. Asking for another closes the one before, and the end waits for them all."""
    running = [Kernel(variables)]

    def in_turn() -> Iterator[Kernel]:
        for number in range(1, count + 1):
            if number < count:
                running.append(Kernel(variables))
            yield running[0]
            running.pop(0).close(background)

    with ThreadPoolExecutor() as background:
        try:
            yield in_turn()
        finally:
            for kernel in running:
                kernel.close(background)
