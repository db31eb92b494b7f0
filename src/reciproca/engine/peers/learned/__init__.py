"""The default peer model: a ranker that learns, from the community's own history, which pairs come to meet."""
