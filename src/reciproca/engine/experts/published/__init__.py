"""The expert models of four papers. Those that need PyTorch import it only when they are used."""
