from ..evaluation.models import encoded, is_fitted  # noqa: F401  # FORWARD
