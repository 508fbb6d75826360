from .opening import Options as Options  # FORWARD
