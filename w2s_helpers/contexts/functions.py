from .context import ContextLike as ContextLike  # FORWARD
from .context import PreparedContext as Settled  # noqa: F401  # FORWARD
from .context import Recording as Recording  # FORWARD
from .context import as_context as as_context  # FORWARD
from .context import parsed as parsed  # FORWARD
from .context import prepare_context as settled  # noqa: F401  # FORWARD
