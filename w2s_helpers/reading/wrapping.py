from .prose import cut_point as cut_point  # FORWARD
