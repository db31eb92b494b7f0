"""Who is who, and which papers and institutions are the same. All of it is derived from the facts."""
