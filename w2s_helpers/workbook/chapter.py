from .run import start as start  # FORWARD
