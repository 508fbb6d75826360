from .load import load_table as load_table  # FORWARD
