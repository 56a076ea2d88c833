"""What the packages must say of the work of others."""

from command import ROOT


def test_wordnets_licence_is_there_in_full():
    notices = " ".join((ROOT / "cmake/package/third-party.txt").read_text().split())
    for part in (
        "Permission to use, copy, modify and distribute this software and database",
        "WordNet 3.0 Copyright 2006 by Princeton University. All rights reserved.",
        'THIS SOFTWARE AND DATABASE IS PROVIDED "AS IS"',
        "LICENSEE agrees to preserve same.",
    ):
        assert part in notices
