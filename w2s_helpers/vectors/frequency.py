from .provenance import counts_and_source as counts_and_source  # FORWARD
from .provenance import word_counts as word_counts  # FORWARD
from .provenance import zipf_counts as zipf_counts  # FORWARD
