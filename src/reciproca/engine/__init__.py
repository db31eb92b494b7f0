"""From a snapshot to ranked lists. Nothing here touches files, databases or the network."""
