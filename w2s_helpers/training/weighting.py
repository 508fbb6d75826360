from .counting import weigh as weigh  # FORWARD
