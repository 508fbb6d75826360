"""From a path to texts or to rows of cells. Nothing here knows of words or vectors."""
