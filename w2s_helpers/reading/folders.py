from .opening import files_under as files_under  # FORWARD
