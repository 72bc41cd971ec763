"""`make demo`: one pull request's story, on the real bot and the two stand-ins."""
