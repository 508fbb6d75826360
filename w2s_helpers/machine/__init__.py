"""The cache, downloads, jobs and errors: what every room needs of the machine."""
