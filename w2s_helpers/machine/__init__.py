"""The cache, downloads, jobs and errors: what every room needs of the machine."""

from . import downloads as downloads  # `w2s.downloads` is looked up as an attribute of this package
