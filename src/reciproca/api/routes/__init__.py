"""Each module holds the routes of one topic, with the models of their requests and responses."""
