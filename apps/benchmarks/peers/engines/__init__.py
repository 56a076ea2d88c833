"""One module a peer, imported only in that peer's own process.

`load(variant, threads, **options)` returns a function that runs the network on the formula input.
"""
