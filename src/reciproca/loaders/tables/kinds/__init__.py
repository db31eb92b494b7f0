"""What each kind of table means. A module here lists its kinds in `KINDS`."""
