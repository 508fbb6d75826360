from .jobs import compiled as compiled  # FORWARD
