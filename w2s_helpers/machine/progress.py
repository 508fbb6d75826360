from .jobs import is_interactive as is_interactive  # FORWARD
from .jobs import progress as progress  # FORWARD
