"""One module a peer, imported only in that peer's own process.

`load(variant, threads, **options)` returns a `Network`. The variant is one of the four, on the
formula weights, or `exports.trained_variant()`.
"""
