"""Fresh kernels, each started while the one before it works, so that no notebook waits for Python's imports."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.manager import KernelManager

_SLOW_IMPORTS = ["w2s_helpers.workbook.chapter", "w2s_helpers.explore", "w2s_helpers.tables", "nltk", "spacy"]
_ARGUMENTS = [
    "--log-level=CRITICAL",  # a kernel may log the signal that shuts it down as an error
    "--HistoryManager.hist_file=:memory:",
    *(f"--IPKernelApp.exec_lines=__import__({module!r});" for module in _SLOW_IMPORTS),
    "--IPKernelApp.exec_lines=__import__('gc').freeze()",  # or every collection would search all that was imported
]


class Kernel(KernelManager):
    """papermill leaves a kernel that it is given running and connected, so this one sees to both."""

    def __init__(self) -> None:
        super().__init__(kernel_name="python3", client_factory=AsyncKernelClient)
        self._clients: list[Any] = []
        self.start_kernel(extra_arguments=_ARGUMENTS)

    def client(self, **options: Any) -> Any:
        self._clients.append(super().client(**options))
        return self._clients[-1]

    def close(self) -> None:
        for client in self._clients:
            client.stop_channels()
        if self.has_kernel:
            self.shutdown_kernel(now=not self._clients)


@contextmanager
def fresh_kernels(count: int) -> Iterator[Iterator[Kernel]]:
    """The first starts at once. Asking for another tells the one before to leave, and the end waits for them all."""
    with ExitStack() as stack:

        def in_turn(ready: Kernel) -> Iterator[Kernel]:
            for number in range(1, count + 1):
                kernel, ready = ready, stack.enter_context(closing(Kernel())) if number < count else ready
                yield kernel
                kernel.request_shutdown()

        yield in_turn(stack.enter_context(closing(Kernel())))
