from .builtin import NAMED_TABLES as NAMED_TABLES  # FORWARD
from .load import load_table as load_table  # FORWARD
