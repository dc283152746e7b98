"""Every checkable claim of the papers, and our own, with an experiment that computes its verdict.

claims.toml states each claim and documents its verdict. An experiment never sees that verdict.
"""
