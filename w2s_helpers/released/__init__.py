"""Kept only for programs and notebooks written against the first release. Nothing new may use this folder."""
