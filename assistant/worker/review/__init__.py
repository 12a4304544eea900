"""The review: models propose and judge a change of behaviour, and code tests it."""
