"""What the bibliographic formats share: one kind of record, plain text and names, and streaming readers."""
