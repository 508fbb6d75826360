"""The compiled core of the methods that learn by negative sampling."""
