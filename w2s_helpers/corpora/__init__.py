"""From text in any form to a tokenised, parsed corpus on disk."""
