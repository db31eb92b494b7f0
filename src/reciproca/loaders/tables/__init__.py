"""The user's own tables: from a sheet of text, through its header, to typed facts."""
